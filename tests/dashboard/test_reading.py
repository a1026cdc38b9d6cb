"""One reader behind the form, the API, the command line and Python."""

import csv
import io
import json
import shlex

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.catalog.models import Dataset
from dpcomp.cli.main import main
from tests.dashboard.support import errors, figures, parse

SALES = b"day;shop;sold\n01/02/2024;=1+1;3\n02/02/2024;<b>x</b>;4\n03/02/2024;=1+1;5\n;=1+1;6\n"
JOB = {"columns": "day,shop", "weight": "sold", "algorithms": "identity", "epsilons": "1"}


def test_every_way_in_gives_the_same_figures(api, client, drain, tmp_path, monkeypatch):
    file = SimpleUploadedFile("sales.csv", SALES)
    refused = api.post("/api/v1/datasets", JOB | {"file": file}).json()
    assert refused["field"] == "dates"
    file.seek(0)
    made = api.post("/api/v1/datasets", JOB | {"file": file, "dates": "day-first"}).json()
    drain()
    (row,) = client.get(f"/api/v1/experiments/{made['experiment']}").json()["results"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_bytes(SALES)
    run = dpcomp.run("sales.csv", **JOB, reading={"dates": "day-first"})
    command = parse(client.get(f"/experiments/{made['experiment']}/")).select("pre code")[-1].text
    printed = CliRunner().invoke(main, [*shlex.split(command)[1:], "--format=json"]).stdout
    assert row["rmse_mean"] == run["rmse_mean"][0] == json.loads(printed)[0]["rmse_mean"]
    assert "--dates" in CliRunner().invoke(main, "run sales.csv --columns day").stderr
    assert "Dropped 1 row" in client.get(f"/datasets/{made['id']}/").text


def test_a_doubt_is_settled_on_the_page(store, as_owner, as_outsider):
    dataset = store(SALES)
    page, read = dataset.get_absolute_url(), f"/datasets/{dataset.pk}/read"
    assert parse(as_owner.get(page)).select_one("#overrides[open]")
    assert as_outsider.post(read, {"dates": "day-first"}).status_code == 404
    assert list(errors(as_owner.post(read, {"encoding": "klingon"}))) == ["encoding"]
    assert "2024-02-03" in as_owner.post(read, {"dates": "day-first"}, follow=True).text
    assert "2024-03-02" in as_owner.post(read, {"dates": "month-first"}, follow=True).text


def test_a_file_that_needs_a_choice_is_uploaded_with_it(as_owner, api):
    def upload(**more):
        file = SimpleUploadedFile("w.csv", b"61,5\n72,05\n")
        return as_owner.post("/datasets/", {"file": file, **more})

    assert list(errors(upload())) == ["separator"]
    upload(separator="none")
    path = f"/api/v1/datasets/{Dataset.objects.get().pk}/reading"
    assert api.get(path).json()["columns"][0]["max"] == 72.05
    assert len(api.post(path, {"separator": "comma"}).json()["columns"]) == 2


@pytest.mark.parametrize("columns", ["shop", "day,shop"])
def test_labels_stay_text_in_figures_pages_and_files(store, submit, drain, client, columns):
    dataset = store(SALES.replace(b"01/02", b"13/02"), '"a\r\n<i>.csv')
    experiment = submit(on=dataset, columns=columns)
    drain()
    trial = {"algorithm": "identity", "epsilon": "1", "query": "1"}
    release = client.get(f"/experiments/{experiment.pk}/release", trial)
    assert "<b>x" not in release.text + str(figures(release))
    assert "&lt;b&gt;x" in str(figures(release))
    exported = client.get(f"/experiments/{experiment.pk}/release.csv", trial).text
    cells = {cell for row in csv.reader(io.StringIO(exported)) for cell in row}
    assert "'=1+1" in cells
    assert "=1+1" not in cells


def test_others_see_no_value_of_a_column_that_was_not_evaluated(store, submit, client, as_owner):
    dataset = store(b"age,income\n1,5\n2,987654\n3,secret\n")
    submit(on=dataset)
    for value in ("987,654", "secret"):
        assert value in as_owner.get(dataset.get_absolute_url()).text
        assert value not in client.get(dataset.get_absolute_url()).text
