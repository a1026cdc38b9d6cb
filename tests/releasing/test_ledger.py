"""No release is ever made that the ledger did not pay for."""

import json
import multiprocessing
import os
import signal
import sys

import pytest
from click.testing import CliRunner

import dpcomp
from dpcomp.cli.main import main
from dpcomp.releasing.ledger import read_ledger
from tests.releasing.support import HISTOGRAM, SYNTHETIC, arguments, release, visits


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)])


def test_a_release_that_would_overspend_exits_2_and_writes_nothing(tmp_path):
    run("ledger", ledger := tmp_path / "budget.jsonl", "--create", "--epsilon=0.3")
    for out in "abc":
        assert run(*arguments(tmp_path, out, "0.1")).exit_code == 0
    before = {*tmp_path.rglob("*")}, ledger.read_bytes()
    refused = run(*arguments(tmp_path, "d/e", "0.1"))
    assert refused.exit_code == 2 and "has 0 left" in refused.output
    assert ({*tmp_path.rglob("*")}, ledger.read_bytes()) == before
    shown = json.loads(run("ledger", ledger, "--format=json").stdout)
    assert (shown["epsilon"], shown["epsilon_spent"], shown["releases"]) == (0.3, 0.3, 3)


def test_a_ledger_is_never_made_anew_or_raised(tmp_path):
    release(tmp_path, visits(), **HISTOGRAM)
    for given, said in [({"create": True}, "exists already"), ({}, "never changes")]:
        with pytest.raises(dpcomp.InputError, match=said):
            dpcomp.ledger(tmp_path / "budget.jsonl", epsilon=9, **given)
    assert dpcomp.ledger(tmp_path / "budget.jsonl")["epsilon_left"].item() == 2


def test_rows_and_people_do_not_share_a_ledger(tmp_path):
    release(tmp_path, visits(), **HISTOGRAM, person="patient", cap=2)
    with pytest.raises(dpcomp.InputError, match="would protect each row"):
        release(tmp_path, visits(), **HISTOGRAM, out=tmp_path / "rows")


def test_delta_is_spent_by_gaussian_noise_alone(tmp_path):
    release(tmp_path, visits(), **HISTOGRAM, delta=1e-6)
    release(tmp_path, visits(), **SYNTHETIC, delta=1e-6, out=tmp_path / "b")
    with pytest.raises(dpcomp.InputError, match="δ = 1e-09, and the ledger has 0 left"):
        release(tmp_path, visits(), **SYNTHETIC, out=tmp_path / "c")


@pytest.mark.parametrize(
    "damage",
    [
        lambda x: x[:-5],
        lambda x: x.replace('"epsilon": 1.0', '"epsilon": -1'),
        lambda x: "",
        str.upper,
    ],
)
def test_a_damaged_ledger_pays_for_nothing(tmp_path, damage):
    release(tmp_path, visits(), **HISTOGRAM)
    (ledger := tmp_path / "budget.jsonl").write_text(damage(ledger.read_text()))
    with pytest.raises(dpcomp.InputError, match="damaged"):
        release(tmp_path, visits(), **HISTOGRAM, out=tmp_path / "b")


def release_until(folder, source, out, lines=None, barrier=None):
    """The process is killed after so many lines of the code that pays and writes."""
    left = [lines]

    def count(frame, event, _):
        if not frame.f_code.co_filename.endswith(("/publishing.py", "/ledger.py", "/folder.py")):
            return None
        left[0] -= event == "line"
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return count

    if barrier:
        barrier.wait()
    else:
        sys.settrace(count)
    try:
        release(folder, source, columns="sex", out=folder / out)
    except dpcomp.InputError:
        os._exit(2)


def forked(*given):
    (
        process := multiprocessing.get_context("fork").Process(None, release_until, args=given)
    ).start()
    return process


@pytest.fixture
def source(tmp_path):
    """A first release loads everything, so that each forked one is quick."""
    visits(30).to_csv(path := tmp_path / "visits.csv", index=False)
    release(tmp_path / "first", path, columns="sex")
    return path


@pytest.mark.slow
def test_a_kill_at_any_line_leaves_no_unpaid_or_half_release(tmp_path, source):
    outcomes = set()
    for lines in range(1000):
        (folder := tmp_path / str(lines)).mkdir()
        dpcomp.ledger(folder / "budget.jsonl", create=True, epsilon=1)
        (process := forked(folder, source, "out", lines)).join()
        paid = len(read_ledger(folder / "budget.jsonl").charges)
        outcomes.add((paid, len([*folder.rglob("counts.csv")]), len([*folder.glob("out/*")])))
        if process.exitcode == 0:
            break
    assert outcomes == {(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 3)}


@pytest.mark.slow
def test_releases_at_once_get_only_what_the_ledger_has(tmp_path, source):
    dpcomp.ledger(tmp_path / "budget.jsonl", create=True, epsilon=3)
    barrier = multiprocessing.get_context("fork").Barrier(8)
    processes = [forked(tmp_path, source, f"out{n}", None, barrier) for n in range(8)]
    assert sorted(each.join() or each.exitcode for each in processes) == [0] * 3 + [2] * 5
    assert (
        len([*tmp_path.glob("*out*")]) == len(read_ledger(tmp_path / "budget.jsonl").charges) == 3
    )
