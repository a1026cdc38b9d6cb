import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from dpcomp.cli.main import main

RUN = "run people.csv --columns age --algorithms identity,partition:width=2 --epsilons 0.1,1"
RUN_KEYS = {"algorithm", "epsilon", "trials", "competitive", "cpu_seconds", "scaled_l2"}
RUN_KEYS |= {"rmse_mean", "rmse_sd", "rmse_p95"}


@pytest.fixture(autouse=True)
def beside_people(tmp_path, monkeypatch, people):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_bytes(people)


def dpcomp(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


def test_json_and_csv_hold_the_promised_keys_and_the_same_figures():
    objects = json.loads(dpcomp(f"{RUN} --format json").stdout)
    lines = list(csv.DictReader(io.StringIO(dpcomp(f"{RUN} --format csv").stdout)))
    assert [(row["algorithm"], row["epsilon"], row["trials"]) for row in objects] == [
        (label, epsilon, 25) for label in ("identity", "partition:width=2") for epsilon in (0.1, 1)
    ]
    for row, line in zip(objects, lines, strict=True):
        assert set(row) == set(line) >= RUN_KEYS
        assert float(line["rmse_mean"]) == row["rmse_mean"]


def test_an_undefined_figure_is_null():
    assert json.loads(dpcomp(f"{RUN} --trials 1 --format json").stdout)[0]["rmse_sd"] is None


def test_results_and_notes_go_to_separate_streams():
    result = dpcomp(RUN)
    assert "partition:width=2" in result.stdout
    assert "partition:width=2" not in result.stderr
    assert "not private" in result.stderr
    assert "not private" not in result.stdout


def test_the_table_says_why_an_algorithm_is_not_ranked(break_identity):
    break_identity()
    assert "not ranked: it failed: ArithmeticError" in dpcomp(RUN).stdout


@pytest.mark.parametrize("bounds", ["--bounds -4:-1", "--bounds=-4:-1"])
def test_bounds_may_be_negative(bounds):
    result = dpcomp(f"{RUN} --columns balance {bounds}")
    assert result.exit_code == 0
    assert "outside -4 to -1" in result.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run empty.csv", "empty"),
        ("inspect missing.csv", "no file or example"),
        (f"{RUN} --columns nobody", "nobody"),
        (f"{RUN} --bounds 9:1", "reversed"),
        (f"{RUN} --epsilons 0", "Epsilon"),
        (f"{RUN} --domain 8x8", "1D"),
        (f"{RUN} --algorithms partition:width=0", "width"),
        (f"{RUN} --workload suffix", "no workload"),
        (f"{RUN} --jobs 0", "jobs"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, cause):
    Path("empty.csv").touch()
    result = dpcomp(command)
    (message,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in message


def test_inspect_gives_the_promised_keys():
    Path("t.csv").write_text("n,day,word\n-1,2020-01-31,a\n4,2021-02-01,b\n")
    found = json.loads(dpcomp("inspect t.csv --format json").stdout)
    keys = ["name", "type", "count", "min", "max"]
    assert found["rows"] == 2
    assert [[column[key] for key in keys] for column in found["columns"]] == [
        ["n", "number", 2, -1, 4],
        ["day", "date", 2, "2020-01-31", "2021-02-01"],
        ["word", "text", 2, None, None],
    ]
    assert set(dpcomp("inspect t.csv --format csv").stdout.split()[0].split(",")) >= set(keys)


@pytest.mark.parametrize("command", ["inspect t.csv", "run t.csv"])
def test_a_column_name_cannot_steer_the_terminal(command):
    Path("t.csv").write_text("a\x1b]0;title,b\n1,2\n3,5\n")
    output = dpcomp(command).output
    assert "title" in output
    assert "\x1b" not in output
