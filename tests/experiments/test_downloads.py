"""What users take away, and what the command line makes of it."""

import io
import json
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.cli.main import main
from dpcomp.planning.sources import open_content
from dpcomp.tasks.ranges.workload_files import read_ranges
from tests.programs.support import python

SMALL = {"algorithms": "identity,hb", "epsilons": "0.1,1", "trials": "7"}


def dpcomp(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


@pytest.fixture
def bundle(api, drain, tmp_path):
    def bundle(dataset, options, by=api):
        asked = options | {"visibility": "public"}
        started = api.post(f"/api/v1/datasets/{dataset.pk}/experiments", asked).json()
        drain()
        path = tmp_path / "bundle.zip"
        path.write_bytes(by.get(f"/api/v1/experiments/{started['experiment']}/bundle").content)
        return path

    return bundle


def repeats(path, results, *options):
    replayed = dpcomp("replay", path, "--jobs=1", *options)
    assert replayed.exit_code == 0, replayed.output
    return f"All {results} finished results" in replayed.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"columns": "age", "bounds": "20:40", "seed": "5"},
        {"columns": "age,balance", "domain": "8x4", "scale": "900", "workload": "random:seed=2"},
    ],
)
def test_a_bundle_replays_without_the_records(bundle, dataset, client, options):
    path = bundle(dataset, SMALL | options, by=client)
    assert repeats(path, 4)
    assert sorted(zipfile.ZipFile(path).namelist()) == [
        "counts.npy",
        "experiment.json",
        "results.csv",
    ]


def test_a_bundle_holds_its_workload_file(bundle, dataset, api):
    file = SimpleUploadedFile("q.csv", b"lo,hi\n0,3\n2,15\n")
    key = api.post("/api/v1/workloads", {"file": file, "domain": "16"}).json()["key"]
    assert repeats(bundle(dataset, SMALL | {"columns": "age", "domain": "16", "workload": key}), 4)


def test_a_labelled_table_is_bundled_for_its_owner_alone(bundle, store, flowers, client):
    dataset = store(flowers, "flowers.csv")
    options = {"target": "kind", "epsilons": "1", "schemes": "noens", "trials": "2"}
    assert repeats(bundle(dataset, options), 1)
    assert "holds no data" in dpcomp("replay", bundle(dataset, options, by=client)).stderr


@pytest.mark.slow
def test_submitted_code_runs_only_when_trusted(bundle, dataset, reviewed):
    label = f"mine@{reviewed(python()).pk}"
    path = bundle(dataset, SMALL | {"columns": "age", "algorithms": label})
    assert "--trust-programs" in dpcomp("replay", path).stderr
    assert repeats(path, 2, "--trust-programs")


def test_a_bundle_runs_on_the_owners_file(bundle, dataset, tmp_path):
    path, own = bundle(dataset, SMALL | {"columns": "age"}), tmp_path / "own.csv"
    own.write_text("years\n" + "\n".join(map(str, range(90))))
    replayed = dpcomp("replay", path, "--on", own, "--columns=years", "--format=json")
    run = dpcomp("run", own, *(f"--{k}={v}" for k, v in SMALL.items()), "--format=json")
    errors = [[row["rmse_mean"] for row in json.loads(each.stdout)] for each in (replayed, run)]
    assert errors[0] == errors[1] != []


def test_changed_figures_and_damaged_bundles_are_told(bundle, dataset, tmp_path):
    path, changed = bundle(dataset, SMALL | {"columns": "age"}), tmp_path / "changed.zip"
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(changed, "w") as new:
        manifest = json.loads(old.read("experiment.json"))
        manifest["results"][0]["rmse_mean"] *= 1.001
        new.writestr("experiment.json", json.dumps(manifest))
        new.writestr("counts.npy", old.read("counts.npy"))
    replayed = dpcomp("replay", changed)
    assert (replayed.exit_code, "1 of 4 results differ" in replayed.stderr) == (1, True)
    path.write_bytes(path.read_bytes()[:300])
    assert "damaged" in dpcomp("replay", path).stderr


def test_a_table_downloads_for_its_owner_alone(submit, dataset, people, as_owner, as_outsider):
    submit()
    assert as_owner.get(f"/datasets/{dataset.pk}/download").content == people
    assert as_outsider.get(f"/datasets/{dataset.pk}/download").status_code == 403
    assert as_outsider.get(f"/api/v1/datasets/{dataset.pk}/file").status_code == 403


def test_a_design_is_evaluated_and_anyone_downloads_it(api, client):
    design = {"parts": "block:x=25:width=20:weight=3,flat", "domain": "100", "records": "1e6"}
    made = api.post("/api/v1/datasets/synthetic", design).json()
    assert client.get(f"/api/v1/experiments/{made['experiment']}").json()["status"] == "queued"
    counts = np.load(io.BytesIO(client.get(f"/datasets/{made['id']}/download").content))
    assert counts.sum() == 10**6
    assert counts[15:36].sum() / 1e6 == pytest.approx(0.75 + 0.25 * 0.21, abs=0.002)
    assert api.post("/api/v1/datasets/synthetic", {"parts": "cube"}).json()["field"] == "parts"


def test_a_generator_downloads_as_a_file_of_its_ranges(api, client):
    generator = {"generator": "random:queries=200:shortest=10:longest=20"}
    shared = api.post("/api/v1/workloads", generator).json()
    file = client.get(f"/workloads/{shared['id']}.csv", {"domain": "100"}).content
    ranges = read_ranges("file", open_content(file))
    lengths = ranges.hi - ranges.lo + 1
    assert (len(lengths), lengths.min(), lengths.max()) == (200, 10, 20)
    assert "here already" in api.post("/api/v1/workloads", generator).json()["detail"]
    assert api.delete(f"/api/v1/workloads/{shared['id']}").status_code == 204
