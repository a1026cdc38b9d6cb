"""Nothing reaches a release but through OpenDP's noise, and that costs what is paid."""

import numpy as np
import pytest
from opendp.mod import Measurement

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.accountant import Loss, step_losses
from dpcomp.privacy.budget import BudgetError
from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.tape import Tape
from dpcomp.releasing.choosing import product_of
from dpcomp.releasing.exact import ExactStream
from dpcomp.releasing.listed import LISTED, MAKE_ROWS
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.records import read_records
from dpcomp.tables.reading import AUTOMATIC
from tests.releasing.support import HISTOGRAM, SCHEMA, SYNTHETIC, TABLES, release, visits

pytestmark = pytest.mark.filterwarnings("ignore:.*For the file's owner")
EVERY_ALGORITHM = [
    *(HISTOGRAM | {"algorithm": name} for name in LISTED["ranges"]),
    *((SYNTHETIC if x in MAKE_ROWS else TABLES) | {"algorithm": x} for x in LISTED["marginals"]),
]
ADDED = [
    b"P999,40,1,F,North,2024-03-01",
    b"P999,1e308,-7,M,South,1066-10-14",
    b"P999,forty,one,F,North,soon",
    b"P999,40,1,X,Atlantis,01/02/2024",
    b'P999,"40,1,F,North',
    b"P999;40;1;F;North;2024-03-01",
    b"P999,40,1,\xff\xfe\x00,North,2024-02-31 99:99",
    b",,,,,,,,,,x",
    b'P999,"' + b"9" * 200_000 + b'",1,F,North,' + b"9" * 200_000,
]


def each_algorithm(test):
    return pytest.mark.parametrize("given", EVERY_ALGORITHM, ids=lambda x: x["algorithm"])(test)


def assert_same_files(tmp_path, monkeypatch, given, tables):
    """The first table's noisy results are replayed for the others."""
    drawn, replayed, draw = [], [], Measurement.__call__
    monkeypatch.setattr(Measurement, "__call__", lambda *x: drawn.append(draw(*x)) or drawn[-1])
    written = []
    for number, table in enumerate(tables):
        (source := tmp_path / f"{number}.csv").write_bytes(table)
        release(folder := tmp_path / str(number), source, **given)
        written.append({x.name: x.read_bytes() for x in folder.rglob("*") if x.is_file()})
        monkeypatch.setattr(Measurement, "__call__", lambda *_: replayed.pop(0))
        replayed[:] = drawn
    assert len(written[0]) >= 4
    assert all(each == written[0] for each in written)


@each_algorithm
def test_with_the_noise_replayed_neighbours_give_the_same_bytes(tmp_path, monkeypatch, given):
    header, rows = visits().to_csv(index=False).encode().split(b"\n", 1)
    tables = [b"\n".join([header, added, rows]) for added in [b"", *ADDED]]
    assert_same_files(tmp_path, monkeypatch, given, [*tables, header])


def test_so_do_tables_with_one_more_person(tmp_path, monkeypatch):
    header, rows = visits().to_csv(index=False).encode().split(b"\n", 1)
    tables = [b"\n".join([header, *[added] * 9, rows]) for added in [b"", *ADDED]]
    given = {"columns": "day,region", "person": "patient", "cap": 2}
    assert_same_files(tmp_path, monkeypatch, given, [*tables, header])


@pytest.mark.parametrize("added", ADDED, ids=range(len(ADDED)))
def test_one_line_changes_how_no_other_is_read(tmp_path, added):
    header, rows = visits().to_csv(index=False).encode().split(b"\n", 1)
    axes = product(synthetic=True).axes
    codes = []
    for table in (b"\n".join([header, rows]), b"\n".join([header, added, rows])):
        (tmp_path / "visits.csv").write_bytes(table)
        codes.append(read_records(tmp_path / "visits.csv", axes, None, 1, AUTOMATIC).codes)
    assert codes[0].shape[1] == 400 and codes[1].shape[1] <= 401
    assert np.array_equal(codes[0], codes[1][:, -400:])


def product(**given):
    usual = {"schema": SCHEMA, "epsilon": 1, "ledger": "unused", "out": "unused"}
    return product_of(ReleaseOptions.parse_local(**usual | given))


@each_algorithm
@pytest.mark.parametrize("cap", [1, 3])
def test_the_tracing_accountant_finds_no_more_loss_than_opendp_confirmed(given, cap):
    made = product(**given)
    allowance = Rho(0.5) if made.algorithm.guarantee.is_relaxed else 1.0
    codes = read_records(visits(), made.axes, None, 1, AUTOMATIC).codes
    made.measure(made.input_of(codes), (exact := ExactStream(allowance, cap)).budget(), exact)
    confirmed = exact.steps[-1].spent
    assert confirmed == pytest.approx(getattr(allowance, "rho", 1), rel=1e-5)

    def steps_on(rows):
        tape = Tape(0, [step.result for step in exact.steps])
        made.measure(made.input_of(rows), exact.budget(), tape)
        return tape.steps

    own, losses = steps_on(codes), []
    for row in np.random.default_rng(0).integers(0, made.shape, (5, len(made.shape))):
        other = steps_on(np.column_stack([codes, *[row] * cap]))
        losses.append(sum(step_losses(own, other), Loss()).in_terms_of(allowance))
    assert confirmed / 2 < max(losses) <= confirmed * (1 + 1e-9)


def test_a_step_that_would_overspend_is_never_drawn():
    stream = ExactStream(1.0, 2)
    stream.measure(np.zeros(3), 3)
    with pytest.raises(BudgetError, match="is allowed"):
        stream.measure(np.zeros(3), 3)
    assert len(stream.steps) == 1


def test_ranges_that_overlap_are_charged_together():
    overlapping = Workload((4,), np.array([[0], [1]]), np.array([[1], [3]]))
    with pytest.raises(BudgetError):
        ExactStream(1.0, 1).over(overlapping).measure(np.zeros(2), 1.5)


@pytest.mark.parametrize(
    "step",
    [
        lambda stream: stream.measure([0.5], 10),
        lambda stream: stream.measure_gaussian([1], 10),
        lambda stream: stream.pick(np.zeros(2)),
        lambda stream: stream.pick_each(np.zeros(2), np.zeros(1, int)),
        lambda stream: stream.pick_point(np.arange(3.0), np.zeros(2)),
        lambda stream: stream.decide(np.zeros(2), 10, max),
    ],
)
def test_no_step_falls_back_on_the_benchmarks_noise(step):
    with pytest.raises(BudgetError):
        step(ExactStream(1.0, 1))


def test_two_releases_never_match(tmp_path):
    first, second = (release(tmp_path / x, visits(), **HISTOGRAM, post="none") for x in "ab")
    assert not np.allclose(first["count"], second["count"])


def test_a_person_counts_up_to_the_cap_however_they_are_spelt():
    table = visits(9).assign(patient=["7", "07", "7.0", " 7", "a", "A", "b", "", "n/a"])
    records = read_records(table, product(**HISTOGRAM).axes, "patient", 2, AUTOMATIC)
    assert records.codes.shape == (1, 5)
    assert records.doubts == ["2 rows left out, as patient names nobody."]
