"""What a program is sent under protocol 1. Never regenerate the record: see pins.py."""

import json
import os
import sys
from pathlib import Path

import pytest

import dpcomp
from tests.released.pins import assert_holds, recorded

# The seeds follow from a program's bytes, so these must not change. That is why the paths of the
# interpreter and of the log are in a script outside it.
PROGRAM = """\
import json, os, sys
print('{"protocol": 1}', flush=True)
for line in sys.stdin:
    with open(os.environ["REQUESTS"], "a") as requests:
        requests.write(line)
    request = json.loads(line)
    reply = {
        "estimate": request.get("x"),
        "cuts": [[] for _ in request.get("attributes", [])],
        "counts": [[1] * request.get("classes", 0)],
        "records": request.get("group"),
    }
    for _ in request["seeds"]:
        print(json.dumps(reply), flush=True)
"""
MANIFEST = 'protocol = 1\ntask = "{}"\ncommand = ["recording-python", "main.py"]\n'
PARAMETERS = "[parameters]\nrounds = 3\n"
LABELLED = {"source": "flowers.csv", "target": "kind", "trials": 1}
CALLS = {
    "ranges": (
        "run",
        {"source": "people.csv", "columns": "age,hours", "domain": "3x2", "workload": "prefix"}
        | {"algorithms": "./program:rounds=4", "epsilons": 0.5, "trials": 2},
    ),
    "ensembles": (
        "classify",
        LABELLED | {"publisher": "./program", "schemes": "noens", "epsilons": 0.5, "folds": 2},
    ),
    "resampling": (
        "kde",
        LABELLED | {"ignore": "colour", "resampler": "./program", "sites": 1, "learners": "nb"},
    ),
}


def requests_for(task, monkeypatch):
    here = Path.cwd()
    (program := here / "program").mkdir()
    (program / "dpcomp.toml").write_text(MANIFEST.format(task) + PARAMETERS)
    (program / "main.py").write_text(PROGRAM)
    python = here / "recording-python"
    python.write_text(f'#!/bin/sh\nREQUESTS="{here}/requests" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(here), prepend=os.pathsep)
    function, options = CALLS[task]
    getattr(dpcomp, function)(**options, seed=7, jobs=1)
    lines = (here / "requests").read_text().splitlines()
    assert not any(" " in line for line in lines)
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("task", CALLS)
def test_a_program_is_sent_the_released_requests(task, among_tables, monkeypatch):
    assert_holds(recorded("protocol")[task], requests_for(task, monkeypatch))
