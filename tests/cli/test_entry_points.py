import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from dpcomp.cli.main import main

ROOT = Path(__file__).parents[2]


def python(data_dir, *arguments):
    environment = os.environ | {"DPCOMP_DATA_DIR": str(data_dir)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def test_running_an_example_needs_no_django_pandas_or_data_folder(tmp_path):
    command = "-X importtime -m dpcomp run adult-age --algorithms identity --trials 1"
    result = python(tmp_path / "data", *command.split())
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "identity" in result.stdout
    assert imported & {"numpy", "django", "pandas", "celery"} == {"numpy"}
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_manage_py_reaches_django_and_no_migration_is_missing(tmp_path):
    result = python(tmp_path, "manage.py", "makemigrations", "--check", "--dry-run")
    assert (result.returncode, result.stdout) == (0, "No changes detected\n")


def test_an_unknown_command_exits_2(monkeypatch):
    # Looking among Django's commands sets this, and the test must not leave it changed.
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setattr("django.setup", lambda: None)
    result = CliRunner().invoke(main, "rnu")
    assert result.exit_code == 2
    assert "No such command 'rnu'" in result.stderr


@pytest.mark.parametrize("module", ["algorithms.base", "workers.journal"])
def test_a_linked_folder_is_imported_only_under_dpcomp(tmp_path, module):
    result = python(tmp_path, "-c", f"import {module}")
    package = module.partition(".")[0]
    assert f"ImportError: Import dpcomp.{package}, not {package}," in result.stderr


def test_the_help_needs_no_numpy_and_lists_every_command(tmp_path):
    result = python(tmp_path, "-X", "importtime", "-m", "dpcomp", "--help")
    assert " numpy\n" not in result.stderr
    listed = {line.split()[0] for line in result.stdout.split("Commands:")[1].splitlines() if line}
    assert listed >= {"run", "classify", "kde", "recommend", "reproduce", "audit", "serve"}
