"""What a release holds, what it refuses, and how its file is read."""

import inspect
import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import norm

import dpcomp
from dpcomp.cli.main import main
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.statement import belief_after
from dpcomp.releasing.steps import GAUSSIAN, LAPLACE, Step
from tests.releasing.support import (
    HISTOGRAM,
    SCHEMA,
    SYNTHETIC,
    TABLES,
    arguments,
    release,
    visits,
)


def exactly(tmp_path, source, **given):
    """At an epsilon so large that no count is off."""
    dpcomp.ledger(tmp_path / "budget.jsonl", create=True, epsilon=1000)
    return release(tmp_path, source, epsilon=1000, **given)


@pytest.mark.parametrize("algorithm", ["laplace", "gaussian", "mst", "aim"])
def test_tables_are_whole_and_add_up(tmp_path, algorithm):
    release(tmp_path, visits(), **TABLES, algorithm=algorithm)
    tables = [pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")]
    assert len(tables) == 3
    assert all(x["count"].dtype == np.int64 and x["count"].min() >= 0 for x in tables)
    for column in ("band", "sex", "region"):
        first, second = (x.groupby(column)["count"].sum() for x in tables if column in x)
        assert first.equals(second)


def test_each_count_stands_beside_its_own_labels(tmp_path):
    table = visits()
    released = exactly(tmp_path, table, tables=[["sex", "region"], ["region", "band", "sex"]])
    counts = released.loc["region-band-sex.csv"].astype({"band": int})
    truth = table.value_counts(["region", "band", "sex"])
    found = counts.set_index(["region", "band", "sex"])["count"]
    assert (found - truth.reindex(found.index, fill_value=0)).abs().max() <= 1


@pytest.mark.filterwarnings("error")
def test_the_same_schema_reads_a_synthetic_copy(tmp_path):
    rows = release(tmp_path, visits(), synthetic=True, algorithm="mst")
    assert [*rows] == [*SCHEMA] and 200 < len(rows) < 600
    (again := tmp_path / "again").mkdir()
    counts = exactly(again, tmp_path / "out/synthetic.csv", columns="day,age", algorithm="identity")
    assert counts["count"].sum() == len(rows)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("day,age\n2024-02-13,1.5\n", {}),
        (
            "\ufeffVisits, by day\r\n\r\n DAY ;Age;\r\n13.02.2024;1,5;x\r\n;;\r\n",
            {"header_line": 3},
        ),
        ("# A comment\nday,age,note\n2024-02-13,1\n", {}),
        ('day,age,note\n2024-02-13,1,"two\n2024-03-01,5,more\r2024-04-01,6,lines"\n', {}),
        ('day,age,note\n,,"never closed\n2024-02-13,1,"x"\n', {}),
        ('note\tage\tday\n"a\tb"\t 1 \tFeb 13, 2024 10:00\n', {}),
        ("day|age\r02/03/2024|1\r", {"dates": "month-first"}),
        ("day;age\n2024-02;1,500\n2024-02;-9\n", {"decimal": "comma", "missing": -9}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*For the file's owner")
def test_files_as_people_save_them_give_the_same_counts(tmp_path, text, reading):
    (tmp_path / "visits.csv").write_text(text, "utf-8", newline="")
    counts = exactly(
        tmp_path, tmp_path / "visits.csv", columns="day,age", algorithm="identity", reading=reading
    )
    assert counts.query("count > 0").to_numpy().tolist() == [["2024-02", "1 to under 2", 1]]


def test_no_record_can_pass_for_the_header(tmp_path):
    (source := tmp_path / "visits.csv").write_text("patient,gender,note\nb,F,sex\n")
    with pytest.raises(dpcomp.InputError, match=r"line 1, has no column 'sex'.*--header-line 2"):
        release(tmp_path, source, columns="sex")


def test_people_in_floats_are_refused(tmp_path):
    with pytest.raises(dpcomp.InputError, match="dtype=str"):
        release(tmp_path, visits().assign(patient=1e17), **HISTOGRAM, person="patient", cap=1)


def test_a_flag_that_is_given_twice_is_refused(tmp_path):
    done = CliRunner().invoke(main, [*arguments(tmp_path), "--columns", "age"])
    assert done.exit_code == 2 and "Give --columns once" in done.output


@pytest.mark.filterwarnings("error")
def test_a_drafted_schema_keeps_the_rows_that_the_benchmark_kept(tmp_path):
    table = visits().assign(band=lambda x: x["band"].where(x.index >= 40))
    schema = dpcomp.schema(table, columns="band,sex") | {"_reviewed": True}
    counts = exactly(tmp_path, table, schema=schema, ways=1).loc["band.csv"]
    assert counts[["band", "count"]].iloc[-1].tolist() == ["(no value)", 40]


@pytest.mark.parametrize(("epsilon", "delta"), [(0.5, 1e-9), (0.1, 1e-3)])
def test_the_stated_chance_of_failure_is_above_the_true_one(tmp_path, epsilon, delta):
    dpcomp.ledger(tmp_path / "budget.jsonl", create=True, epsilon=1, delta=delta)
    given = {"algorithm": "gaussian", "epsilon": epsilon, "delta": delta}
    statement = release(tmp_path, visits(), columns="sex", **given).attrs["release"]
    rho, stated = statement["rho"], float(statement["protection"][2].split()[-1][:-1])
    assert delta < norm.sf(epsilon, rho, (2 * rho) ** 0.5) < stated < 0.2


def test_a_dry_run_tells_the_owner_what_the_fixed_rules_do(tmp_path):
    rows = ["200,F,North,2024-01-01", "5,?,Mars,01/02/2024", "five,F,North,2024-01-01", "5,F"]
    (source := tmp_path / "visits.csv").write_text("\n".join(["age,sex,region,day", *rows]))
    with pytest.warns(UserWarning, match="not for publication: 1 row can be counted") as caught:
        release(tmp_path, source, synthetic=True, columns="age,sex,region,day", dry_run=True)
    for said in ("out of bounds, such as '200'", "“other”", "--dates", "no number", "not fit"):
        assert said in str(caught[0].message)
    assert not (tmp_path / "out").exists()
    assert dpcomp.ledger(tmp_path / "budget.jsonl")["releases"].item() == 0


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (HISTOGRAM | {"schema": None}, "needs a schema"),
        (HISTOGRAM | {"schema": SCHEMA | {"_reviewed": False}}, "is a draft"),
        (HISTOGRAM | {"algorithm": "dawa"}, "nearest that is: auto"),
        (HISTOGRAM | {"algorithm": "optimal-gaussian"}, "nearest that is: hb-gaussian"),
        (HISTOGRAM | {"algorithm": "./mine.py"}, "not listed"),
        (TABLES | {"algorithm": "residual-planner"}, "nearest that is: gaussian"),
        (SYNTHETIC | {"algorithm": "gaussian"}, "makes no rows"),
        (SYNTHETIC | {"delta": 0}, "needs a δ"),
        (SYNTHETIC | {"delta": 0.1}, "far less"),
        (HISTOGRAM | {"person": "patient"}, "no default"),
        (HISTOGRAM | {"person": "Age", "cap": 1}, "names the person"),
        (HISTOGRAM | {"person": "nobody", "cap": 1}, "no column 'nobody'"),
        (HISTOGRAM | {"epsilon": 0}, "at least"),
        (HISTOGRAM | {"epsilon": None}, "value for epsilon"),
        (HISTOGRAM | {"ledger": "nowhere/budget.jsonl"}, "--create"),
        (HISTOGRAM | {"out": "."}, "never overwritten"),
        (HISTOGRAM | {"person": "band", "cap": 1, "reading": {"sheet": 1}}, "does not apply"),
        (HISTOGRAM | TABLES, "one of columns"),
        ({"columns": "age,sex,band"}, "one or two"),
        ({"columns": "patient"}, "no entry for 'patient'"),
    ],
)
def test_a_refusal_names_its_cause_and_costs_nothing(tmp_path, given, said):
    with pytest.raises(dpcomp.InputError, match=said):
        release(tmp_path, visits(), **given)
    assert [path.name for path in tmp_path.iterdir()] == ["budget.jsonl"]
    assert dpcomp.ledger(tmp_path / "budget.jsonl")["releases"].item() == 0


def test_python_takes_the_commands_options_and_no_seed():
    keywords = {*inspect.signature(dpcomp.release).parameters} - {"source", "reading"}
    assert keywords == {*ReleaseOptions.declared()} and "seed" not in keywords


def test_without_opendp_the_command_says_how_to_add_it(tmp_path):
    code = "import sys; sys.modules['opendp'] = None; from dpcomp.cli.main import main; main()"
    command = [sys.executable, "-c", code, *arguments(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "-m pip install 'opendp" in done.stderr


def test_names_stay_text_in_the_report_the_tables_and_their_files(tmp_path):
    name, schema = "../<b>", {"../<b>": ["=1+1", "<i>"], "count": 2}
    table = pd.DataFrame({name: ["=1+1"], "count": [1]})
    release(tmp_path, table, schema=schema, tables=f"{name}*count")
    assert (tmp_path / "out/b-count.csv").read_text().startswith("../<b>,count_2,count\n'=1+1,0,")
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page


def test_the_report_says_what_the_statement_holds(tmp_path):
    given = {"algorithm": "identity", "post": "none", "person": "patient", "cap": 2}
    statement = release(tmp_path, visits(), **HISTOGRAM, **given).attrs["release"]
    assert json.loads((tmp_path / "out/release.json").read_text()) == statement
    page = (tmp_path / "out/report.html").read_text()
    for said in ("at most 73.2% likely", "At most 2 rows", "±5.99", "no outside review", "opendp"):
        assert said in page


def test_a_belief_is_never_understated():
    assert [*map(belief_after, (0.1, 1, 3, 50))] == ["52.5%", "73.2%", "95.3%", "100%"]


@pytest.mark.parametrize(("kind", "margin"), [(LAPLACE, 2.9957), (GAUSSIAN, 1.96)])
def test_the_margin_of_raw_counts_is_the_noises_own(kind, margin):
    step = Step(kind, np.ones(3), np.full(3, 2.0), 0, 0)
    assert step.margin(step.result) == pytest.approx(2 * margin, rel=1e-4)


@pytest.mark.parametrize(
    "question",
    [
        "--columns age --max-error 30 --for-release --person patient",
        "--columns day,region --epsilon 1 --delta 1e-9 --algorithms optimal-gaussian",
        "--task marginals --tables band*sex --epsilon 1 --for-release",
        "--task marginals --columns band,sex --epsilon 1 --algorithms privbayes",
        "--task marginals --columns band,sex,age --epsilon 1 --algorithms laplace",
    ],
)
@pytest.mark.slow
def test_advice_ends_with_a_command_that_works_once_its_draft_is_reviewed(
    tmp_path, monkeypatch, question
):
    monkeypatch.chdir(tmp_path)
    visits().to_csv("visits.csv", index=False)
    dpcomp.ledger("budget.jsonl", create=True, epsilon=10, delta=1e-6)
    said = CliRunner().invoke(main, ["recommend", "visits.csv", *question.split()]).stderr
    _, *command = shlex.split(said.splitlines()[-1])
    draft = said[said.index("\n{\n") : said.index("\n}\n") + 2]
    for schema, status in [(draft, 2), (draft.replace("false", "true", 1), 0)]:
        (tmp_path / "schema.json").write_text(schema)
        assert (done := CliRunner().invoke(main, command)).exit_code == status, done.output
    assert " left out" not in done.stderr and "out of bounds" not in done.stderr
