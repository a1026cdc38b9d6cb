"""A newcomer submits to a real site, by browser, by the API and by command."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.needs import needed
from tests.programs.support import EXAMPLES, python
from tests.system.browser import drawn_lines, new_page
from tests.system.processes import PATIENCE_SECONDS

# The audit's seeds come from it.
SECRET = {"DPCOMP_SECRET_KEY": "for tests"}
PASSWORD = "plum harbour 41"
ONLY_1D = "MANIFEST = {'dimensions': [1]}"


@pytest.fixture(scope="module")
def site(deploy, sandbox):
    with deploy("embedded", **SECRET) as deployment, deployment.serve_on_demand(2) as site:
        yield site


@pytest.fixture(scope="module")
def page(site, chromium):
    page, faults = new_page(chromium), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(site.url)
    page.get_by_role("link", name="Submit").click()
    page.get_by_role("link", name="Sign in to submit").click()
    page.get_by_role("link", name="Create an account").click()
    page.get_by_label("Username").fill("carol")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    page.wait_for_url("**/submit/")
    yield page
    assert not faults


def submit(page, site, name, content):
    page.goto(f"{site.url}/submit/")
    page.get_by_label("Your program").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Submit").click()


def ending(page):
    ended = page.locator("#review:not([data-status=queued], [data-status=running])")
    return ended.get_attribute("data-status")


def test_the_python_example_is_followed_to_its_rank_and_then_withdrawn(page, site):
    submit(page, site, "threshold.py", (EXAMPLES / "threshold.py").read_bytes())
    page.locator(".stages .running", has_text="Audit").wait_for()
    assert ending(page) == "ranked"
    expect(page.locator("#audit h2")).to_have_text("The audit: no violation found")
    page.get_by_role("link", name="The leaderboard").first.click()
    page.locator(drawn_lines("standing")).first.wait_for()
    page.locator("#ranking tr", has_text="by carol").get_by_role("link", name="threshold").click()
    page.get_by_role("link", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw it").click()
    assert ending(page) == "withdrawn"
    assert "threshold" not in site.get("/leaderboards/").text


def test_a_violation_shows_its_evidence(page, site):
    submit(
        page, site, "half.py", python("return x + rng.laplace(0, 0.5 / epsilon, x.shape)", ONLY_1D)
    )
    assert ending(page) == "rejected"
    expect(page.locator("#evidence .scatterlayer .trace")).to_have_count(2)
    page.goto(f"{site.url}/leaderboards/")
    expect(page.locator("#apart li", has_text="half")).to_contain_text("It failed the audit")


def test_a_log_shows_while_the_program_still_runs(page, site):
    submit(page, site, "slow.py", python("print('<b>started'); time.sleep(25)", "import time"))
    running = page.locator("#review[data-status=running] .log")
    expect(running).to_have_text("<b>started", timeout=PATIENCE_SECONDS * 1000)
    page.get_by_role("link", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw it").click()
    assert ending(page) == "withdrawn"


def test_the_javascript_example_by_command_with_a_token_from_the_account_page(page, site):
    needed("Node.js", shutil.which("node", path="/usr/bin:/usr/local/bin"))
    page.goto(f"{site.url}/accounts/")
    page.get_by_role("button", name="Make a token").click()
    arguments = ["submit", str(EXAMPLES / "javascript"), "--site", site.url, "--format=json"]
    arguments += ["--token", page.inner_text("#new-token")]
    state = json.loads(site.deployment.output(*arguments))
    assert (state["owner"], state["status"], len(state["standings"])) == ("carol", "ranked", 2)
    page.get_by_role("button", name="Revoke").click()
    page.get_by_text("The token is revoked").wait_for()
    assert site.deployment.run(*arguments).returncode == 2


def test_the_c_example_on_postgresql_and_redis(deploy, sandbox):
    needed("A C compiler", shutil.which("cc", path="/usr/bin"))
    with deploy("cluster", **SECRET) as deployment, deployment.serve_on_demand() as site:
        printed = deployment.output("submit", str(EXAMPLES / "c"), "--name", "Laplace in C")
        assert "ranges-2d-v1  rank" in printed
        entries = site.get("/api/v1/leaderboards/ranges-1d-v1").json()["entries"]
        assert [each["owner"] for each in entries if each["algorithm"] == "Laplace in C"] == [
            "owner"
        ]
        (broken := deployment.folder / "broken.py").write_bytes(python("return x[1:]"))
        failed = deployment.run("submit", str(broken))
        assert (failed.returncode, "expected an estimate" in failed.stdout) == (1, True)
