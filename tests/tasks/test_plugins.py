"""Shared code knows no task, and one that is broken takes nothing with it."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import dpcomp
from dpcomp.bench.task import get_task, installed_tasks
from dpcomp.cli.main import main
from dpcomp.released import TAKEN_COMMANDS
from tests.packages import declare

PACKAGE = Path(dpcomp.__file__).parent
BROKEN = """
[project]
name = "broken"
[project.entry-points."dpcomp.tasks"]
broken = "broken:TASK"
[project.entry-points."dpcomp.algorithms.ranges"]
absent = "nowhere:Absent"
"""
RESERVED_NAME = """
from dpcomp import plugins
class Options(plugins.TaskOptions):
    sheet: int = plugins.option(1, "A clash.")
TASK = plugins.Task("broken", plugins.Problem, plugins.Guarantee.NONE, "x", options=Options)
"""
RUN = ["run", "flight-delays", "--algorithms=identity", "--epsilons=1", "--trials=1"]


def python(*arguments, **variables):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("TASK = 1", "is not what"),
        (RESERVED_NAME, "called sheet"),
        (RESERVED_NAME.replace("sheet: int", "x: list[int]"), "a tuple"),
    ],
    ids=["crash", "no task", "reserved name", "odd type"],
)
def test_a_broken_task_is_reported_and_left_out(tmp_path, code, reason):
    declare(tmp_path, BROKEN)
    (tmp_path / "broken.py").write_text(code)
    listed = python("-m", "dpcomp", "--help", PYTHONPATH=str(tmp_path))
    assert listed.returncode == 0
    assert "classify" in listed.stdout
    assert "broken" not in listed.stdout
    assert re.search(f"“broken” of broken is left out .*{reason}", listed.stderr)


def test_a_broken_algorithm_is_reported_and_a_task_that_is_not_used_is_not_loaded(tmp_path):
    declare(tmp_path, BROKEN)
    ran = python("-X", "importtime", "-m", "dpcomp", *RUN, PYTHONPATH=str(tmp_path))
    assert ran.returncode == 0
    assert "identity" in ran.stdout
    assert "“absent” of broken is left out" in ran.stderr
    assert "“broken” of" not in ran.stderr
    assert "dpcomp.tasks.ranges.plan" in ran.stderr
    assert not re.search(r"dpcomp\.tasks\.(ensembles|resampling)|django", ran.stderr)


def test_only_released_names_and_real_releases_name_a_task():
    named = re.compile(r"""["']ranges["'-]|ensembles|resampling|tasks\.ranges|\bkde\b""", re.I)
    shared = [
        *PACKAGE.glob("**/*.py"),
        *PACKAGE.glob("workers/*.py"),
        *PACKAGE.glob("algorithms/*.py"),
    ]
    naming = {
        str(path.relative_to(PACKAGE))
        for path in shared
        if not re.search("/dpcomp/(tasks|bundled/programs|.*/migrations)/", path.as_posix())
        if named.search(path.read_text("utf-8"))
    }
    assert naming == {"released.py", "releasing/listed.py", "releasing/statement.py"}


def test_a_part_that_fails_to_load_is_reported_and_left_out(caplog):
    task = replace(get_task("ranges"), benchmarks="nowhere:BENCHMARKS")
    assert task.part("benchmarks") is None
    assert "“ranges.benchmarks” of nowhere is left out" in caplog.text


def test_no_task_can_take_the_place_of_a_command():
    assert set(main.list_commands(None)) - set(installed_tasks()) <= TAKEN_COMMANDS
    with pytest.raises(ValueError, match="another command"):
        replace(get_task("ranges"), name="migrate")
