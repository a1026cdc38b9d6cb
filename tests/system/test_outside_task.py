"""The task that docs/tasks.md builds gets every feature, with no change to DPComp."""

import io
import json
import os
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from dpcomp.bundled.table_examples import table_examples
from tests.packages import blocks, install_totals
from tests.system.browser import drawn_lines, press_evaluate, upload, wait_until_finished

COLUMNS = {"first": "petal_width", "second": "sepal_length", "third": "petal_length"}
OPTIONS = COLUMNS | {"limit": "8", "epsilons": "0.1,1", "trials": "200"}
FLAGS = [f"--{name}={value}" for name, value in OPTIONS.items()]
(PROGRAM,) = blocks("What it gets", "python")
LEAKY = PROGRAM.replace("3 * limit", "0.3 * limit")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    install_totals(made := tmp_path_factory.mktemp("totals"))
    (made / "flowers.csv").write_bytes(table_examples()["iris"].csv())
    return made


@pytest.fixture(scope="module")
def deployment(deploy, folder):
    with deploy("embedded", PYTHONPATH=str(folder), DPCOMP_SECRET_KEY="for tests") as opened:
        yield opened


@pytest.fixture(scope="module")
def site(deployment):
    with deployment.serve(workers=2) as served:
        yield served


@pytest.fixture(scope="module")
def errors(deployment, folder):
    printed = deployment.output("totals", str(folder / "flowers.csv"), *FLAGS, "--format=json")
    return [row["error_mean"] for row in json.loads(printed)]


def test_the_command_has_the_error_that_theory_gives(errors, deployment):
    # The mean size of Laplace noise is its scale. 600 draws miss that by about 4%.
    assert errors == pytest.approx([3 * 8 / 0.1, 3 * 8 / 1], rel=0.15)
    _, *shown = shlex.split(*blocks("What it gets", "sh"))
    assert "laplace" in deployment.output(*shown)
    assert "at least 0.001" in deployment.run("totals", "iris", "--limit=0").stderr


def test_python_has_a_function_for_it(errors, folder):
    call = f"""
import inspect, dpcomp
assert "limit" in inspect.signature(dpcomp.totals).parameters
print(dpcomp.totals("flowers.csv", jobs=1, **{OPTIONS})["error_mean"].tolist())
"""
    variables = os.environ | {"PYTHONPATH": str(folder)}
    printed = subprocess.check_output([sys.executable, "-c", call], cwd=folder, env=variables)
    assert json.loads(printed) == errors


def test_the_api_and_the_bundle_give_the_same(site, deployment, folder, errors):
    experiment = site.submit(folder / "flowers.csv", OPTIONS | {"task": "totals"})
    assert [row["error_mean"] for row in site.finished(experiment)["results"]] == errors
    bundle, address = folder / "bundle.zip", f"/experiments/{experiment}/bundle.zip"
    bundle.write_bytes(site.get_own(address).content)
    assert "All 2 finished results" in deployment.run("replay", str(bundle)).stderr
    bundle.write_bytes(site.get(address).content)
    assert "holds no data" in deployment.run("replay", str(bundle)).stderr
    (own := folder / "own.csv").write_text("p,sepal_length,petal_length\n1,2,3\n")
    assert "laplace" in deployment.output("replay", str(bundle), f"--on={own}", "--set=first=p")


def test_the_form_leads_to_a_dashboard_and_the_explorer(page, site, deployment, folder, errors):
    upload(page, site, folder / "flowers.csv")
    page.get_by_role("link", name="Column totals Add up").click()
    page.get_by_text("Further options").click()
    for name, value in OPTIONS.items():
        field = page.locator(f"form.evaluation [name={name}]")
        field.select_option(value) if name in COLUMNS else field.fill(value)
    press_evaluate(page)
    wait_until_finished(page)
    expect(page.locator(drawn_lines("frontier"))).to_have_count(1)
    exported = page.request.get(f"{page.url}results.csv").text()
    assert pd.read_csv(io.StringIO(exported))["error_mean"].tolist() == pytest.approx(errors)
    _, task, source, *flags = shlex.split(page.locator("pre code").inner_text())
    printed = deployment.output(task, str(folder / source), *flags, "--format=json")
    assert [row["error_mean"] for row in json.loads(printed)] == errors

    page.get_by_role("link", name="Change the options").click()
    assert {name: page.locator(f"[name={name}]").input_value() for name in OPTIONS} == OPTIONS
    page.go_back()
    page.get_by_role("link", name="Compare it in the explorer").click()
    expect(page.locator("#standing")).to_contain_text(f"{errors[1]:.3g}")
    expect(page.locator(drawn_lines("signal"))).to_have_count(1)


def reviewed(site, algorithm):
    def state():
        return site.get(f"/api/v1/algorithms/{algorithm}").json()

    site.daemon.wait_for(
        "it ends", lambda: state()["status"] not in ("queued", "running"), pause=0.3
    )
    return state()


def test_submissions_are_audited_and_ranked(sandbox, site, deployment, folder):
    states = {}
    for name, code in {"sound": PROGRAM, "leaky": LEAKY}.items():
        states[name] = site.post("/api/v1/algorithms", files={"file": (f"{name}.py", code)})
    sound, leaky = (reviewed(site, each["id"]) for each in states.values())
    assert (sound["status"], leaky["status"]) == ("ranked", "rejected")
    assert "failed the audit" in leaky["reason"]
    (built_in,) = (
        each
        for each in site.get("/api/v1/leaderboards/totals-v1").json()["entries"]
        if each["algorithm"] == "totals.laplace"
    )
    assert reviewed(site, built_in["id"])["status"] == "ranked"
    entries = site.get("/api/v1/leaderboards/totals-v1").json()["entries"]
    assert {each["algorithm"] for each in entries if each["rank"]} == {"totals.laplace", "sound"}
    for address in ("/leaderboards/totals-v1/", "/algorithms/totals.laplace/", sound["page"]):
        assert "Column totals" in site.get(address).text

    chosen = OPTIONS | {"task": "totals", "algorithms": f"sound@{sound['id']}", "trials": "5"}
    assert site.finished(site.submit(folder / "flowers.csv", chosen))["status"] == "done"
    (folder / "leaky.py").write_text(LEAKY)
    report = json.loads(deployment.output("audit", str(folder / "leaky.py"), "--format=json"))
    assert report["verdict"] == "violation"
