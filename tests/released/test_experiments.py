"""Experiments started through the released API. Never regenerate the record: see pins.py.

A setting's key finds its stored trials and seeds its noise, so a changed key loses both.
"""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.experiments.models import Setting
from tests.released.inputs import FLOWERS, PEOPLE
from tests.released.pins import as_set, assert_holds, keys_in, recorded

KDE = {"task": "kde", "target": "kind", "ignore": "colour"}
SMALL = {
    "ranges": {"columns": "age", "algorithms": "identity,partition:width=8", "epsilons": "0.1,1"},
    "ensembles": {"target": "kind", "schemes": "noens", "epsilons": "10", "folds": "2"},
    "resampling": KDE | {"sites": "2", "learners": "nb"},
}
SMALL = {task: options | {"trials": "2", "seed": "7"} for task, options in SMALL.items()}
CASES = SMALL | {
    "ranges-defaults": {"columns": "age"},
    "ranges-2d": {"columns": "age,hours", "bounds": "0:40,0:15", "domain": "8x4", "scale": "500"}
    | {"epsilons": "1"},
    "ensembles-defaults": {"target": "kind"},
    "ensembles-chosen": {"target": "kind", "ignore": "colour", "publisher": "grid", "size": "50"}
    | {"learner": "tree", "code": "sparse", "width": "4", "zeros": "0.3", "epsilons": "1"},
    "resampling-defaults": KDE,
    "resampling-chosen": {"task": "kde", "target": "kind", "site_column": "colour"}
    | {"kernel": "gaussian", "bandwidth": "2", "test_share": "0.2"},
}


def start(api, name):
    table = PEOPLE if name.startswith("ranges") else FLOWERS
    upload = SimpleUploadedFile("table.csv", table.encode())
    response = api.post("/api/v1/datasets", {"file": upload, **CASES[name]})
    assert response.status_code == 201, response.content
    return response.json()


def stored_by(api, name):
    started = start(api, name)
    listed = api.get("/api/v1/experiments").json()["items"]
    (own,) = (each for each in listed if each["id"] == started["experiment"])
    # Sixteen digits tell keys apart, at a quarter of the size.
    keys = as_set(key[:16] for key in Setting.objects.values_list("key", flat=True))
    return {"task": own["task"], "options": own["options"], "setting_keys": keys}


def answers_about(api, started):
    """What the API's description leaves open, and the columns of the results file."""
    experiment = f"/api/v1/experiments/{started['experiment']}"
    header = api.get(f"{experiment}/results.csv").text.splitlines()[0]
    return {
        "experiment": keys_in(api.get(experiment).json()),
        "reading": keys_in(api.get(f"/api/v1/datasets/{started['id']}/reading").json()),
        "results.csv": as_set(header.split(",")),
    }


@pytest.mark.parametrize("name", CASES)
def test_an_experiment_keeps_its_setting_keys_and_options(name, api):
    released, today = recorded("experiments")["stored"][name], stored_by(api, name)
    if "algorithms" in released["options"] and "algorithms" not in CASES[name]:
        for each in (released, today):  # New algorithms may join the defaults.
            each["options"]["algorithms"] = as_set(each["options"]["algorithms"])
    assert_holds(released, today)


@pytest.mark.parametrize("task", SMALL)
def test_a_finished_experiment_keeps_its_answers(task, api, drain):
    started = start(api, task)
    drain()
    assert_holds(recorded("experiments")["answers"][task], answers_about(api, started))
