"""A script can tell from the status whether a command gave any result."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from dpcomp.algorithms.resampling.kde import KdeResampler
from dpcomp.cli.main import main
from tests.programs.support import python

COMMANDS = {
    "run adult-age --epsilons 1 --trials 5 --algorithms ./ranges.py": "identity",
    "classify iris --epsilons 1 --trials 2 --schemes noens --publisher ./ensembles.py": "grid",
    "kde iris --sites 2 --trials 2 --learners nb --resampler ./resampling.py": "kde",
    "recommend adult-age --epsilon 1 --algorithms ./ranges.py": "identity",
    "recommend adult-age --max-error 50 --algorithms ./ranges.py": "identity",
}


@pytest.fixture(autouse=True)
def beside_failing_programs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for task in ("ranges", "ensembles", "resampling"):
        top = f"MANIFEST = {{'task': '{task}'}}"
        Path(f"{task}.py").write_bytes(python("raise ValueError('no luck')", top, "*given"))


def dpcomp(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.mark.slow
@pytest.mark.parametrize("output_format", ["table", "json"])
@pytest.mark.parametrize(("command", "sound"), COMMANDS.items())
def test_the_status_is_1_only_if_every_algorithm_fails(command, sound, output_format):
    alone = dpcomp(f"{command} --format {output_format}")
    assert alone.exit_code == 1
    assert "Every algorithm failed" in alone.stderr
    assert "no luck" in (alone.stderr if command.startswith("recommend") else alone.stdout)
    assert dpcomp(f"{command},{sound} --format {output_format}").exit_code == 0


def test_an_algorithm_without_a_guarantee_still_gives_a_result():
    done = dpcomp("run adult-age --epsilons 1 --trials 5 --algorithms dawa-dpbench --format json")
    assert (done.exit_code, json.loads(done.stdout)[0]["trials"]) == (0, 5)


def test_a_reproduction_names_the_algorithm_that_failed(monkeypatch):
    monkeypatch.setattr(KdeResampler, "resample", lambda *given: 1 / 0)
    done = dpcomp("reproduce kde --only iris --trials 1 --jobs 1")
    assert done.exit_code == 1
    assert "gave no result: it failed: ZeroDivisionError" in done.stderr
