"""One seed gives one set of figures, whichever way a job comes in and whoever runs it."""

import csv
import io
import json

import pytest

from dpcomp.export import csv_text
from tests.system import database, jobs
from tests.system.deployment import Deployment

each_job = pytest.mark.parametrize("options", [jobs.PLAIN, jobs.RESAMPLED], ids=["plain", "scale"])


@pytest.fixture(
    scope="module",
    params=[("embedded", 1), ("embedded", 2), ("cluster", 1), ("cluster", 2)],
    ids=lambda param: f"{param[0]}-{param[1]}",
)
def site(request, deploy):
    stack, workers = request.param
    with deploy(stack) as deployment, deployment.serve_on_demand(workers) as site:
        yield site


def forget(site, experiment):
    """Results are shared between experiments, and the next test must compute its own."""
    own = ", ".join(str(batch.id) for batch in database.batches(site.deployment, experiment))
    site.post_form(f"/datasets/{site.state(experiment)['dataset']}/delete", {})
    left = database.query(site.deployment, f"SELECT id FROM experiments_batch WHERE id IN ({own})")
    assert own and not left


def csv_figures(text):
    return jobs.figures(csv.DictReader(io.StringIO(text)))


@each_job
def test_the_api_agrees_with_python(site, table, options):
    experiment = site.submit(table, options)
    results = site.finished(experiment)["results"]
    forget(site, experiment)
    assert jobs.figures(results) == jobs.expected(table, options)


@each_job
def test_the_form_agrees_with_python(site, table, options):
    dataset = site.post_form("/datasets/", {}, files={"file": (table.name, table.read_bytes())})
    first, _, second = options["columns"].partition(",")
    ticked = options["algorithms"].split(",")
    fields = options | {"columns": first, "second_column": second, "algorithms": ticked}
    page = site.post_form(f"{dataset}evaluate", fields)
    site.post_form(f"{page}publish", {})
    experiment = int(page.split("/")[-2])
    site.finished(experiment)
    download = site.get(f"{page}results.csv").content.decode("utf-8-sig")
    forget(site, experiment)
    assert csv_figures(download) == csv_figures(csv_text(jobs.expected(table, options)))


@each_job
@pytest.mark.parametrize("processes", [1, 2])
def test_the_command_agrees_with_python(tmp_path, table, options, processes):
    printed = Deployment(tmp_path).output(
        "run", str(table), "--format=json", f"--jobs={processes}", *jobs.flags(options)
    )
    assert jobs.figures(json.loads(printed)) == jobs.expected(table, options)
