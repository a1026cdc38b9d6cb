"""In a browser: changing one's mind, clicking twice, and staying on a page that goes stale."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.system import browser, jobs

SMALL = {"algorithms": "identity", "epsilons": "0.1", "trials": "5"}


@pytest.fixture(scope="module")
def site(chromium, deploy):
    with deploy("embedded") as deployment, deployment.serve_on_demand() as site:
        yield site


@pytest.fixture(scope="module")
def shapes(site, tmp_path_factory):
    """Two public histograms by name, of which one fits a shared file of ranges."""
    for name, cells in (("even.npy", 32), ("odd.npy", 24)):
        np.save(file := tmp_path_factory.mktemp("counts") / name, np.arange(cells))
        site.submit(file, SMALL)
    files = {"file": ("sixteen.csv", b"lo,hi\n0,3\n")}
    site.post("/api/v1/workloads", data={"domain": "16"}, files=files)
    return {each["title"]: str(each["id"]) for each in site.get("/api/v1/shapes").json()["items"]}


def test_an_owner_publishes_and_takes_it_back(page, site, table, chromium):
    browser.upload(page, site, table)
    browser.choose_cells(page, ["hours"], "8")
    page.get_by_text("Read it another way").click()
    page.get_by_role("button", name="Read it again").click()
    page.wait_for_url("**#reading")
    expect(page.locator("#id_columns")).to_have_value("hours")
    expect(page.locator("#histogram")).to_contain_text("in 8 cells")
    page.get_by_role("button", name="Evaluate").first.dblclick()
    page.wait_for_url("**/experiments/*/")
    visitor = browser.new_page(chromium)
    assert visitor.goto(page.url).status == 404

    page.get_by_role("link", name="Publish…").click()
    expect(page.locator("main")).to_contain_text("The true counts of hours")
    page.get_by_role("button", name="Publish").dblclick()
    page.get_by_role("button", name="Make it private").wait_for()
    assert visitor.goto(page.url).status == 200
    page.get_by_role("button", name="Make it private").click()
    page.get_by_text("is private too").wait_for()
    assert visitor.reload().status == 404
    visitor.close()


def test_a_double_click_makes_one_account_and_a_reload_no_second_token(page, site):
    page.goto(f"{site.url}/accounts/sign-up/?next=/accounts/")
    page.get_by_label("Username").fill("carol")
    for field in page.locator("[type=password]").all():
        field.fill("plum harbour 41")
    page.get_by_role("button", name="Create the account").dblclick(delay=50)
    page.get_by_role("button", name="Make a token").dblclick(delay=50)
    token = page.inner_text("#new-token")
    page.reload()
    assert page.inner_text("#new-token") == token
    page.get_by_role("button", name="Revoke").dblclick(delay=50)
    expect(page.get_by_text("The token is revoked")).to_have_count(1)


def test_the_menus_return_to_what_the_figures_show(page, site, shapes, complaints):
    page.goto(f"{site.url}/explore/?data={shapes['odd.npy']}")
    page.select_option("#choose-workload", label="sixteen.csv")
    expect(page.locator("#complaint")).to_contain_text("odd.npy cannot be merged")
    expect(page.locator("#choose-workload")).to_have_value("prefix")

    page.route("**/explore/view*", lambda route: route.abort())
    page.select_option("#choose-data", shapes["even.npy"])
    expect(page.locator("#alert")).to_contain_text("does not answer")
    expect(page.locator("#choose-data")).to_have_value(shapes["odd.npy"])
    page.locator("#choose-scale").press("ArrowRight")
    expect(page.locator("output[for=choose-scale]")).to_have_text("10,000")
    assert all("ERR_FAILED" in each or "htmx:" in each for each in complaints)
    complaints.clear()


def test_an_ended_session_leads_back_to_the_explorer(page, site, shapes, complaints):
    page.goto(site.sign_in_link)
    page.route("**/explore/queue*", lambda route: route.fulfill(status=204))
    page.goto(f"{site.url}/explore/?algorithms=hb&seed=5")
    page.context.clear_cookies(name="dpcomp_session")
    page.unroute("**/explore/queue*")
    page.get_by_role("button", name="Compute them now").click()
    expect(page.locator("#alert")).to_contain_text("Your session has ended")
    expect(page.locator("#explorer [type=password]")).to_have_count(0)
    page.locator("#alert a").click()
    expect(page.locator("[name=next]")).to_have_value("/explore/?algorithms=hb&seed=5")
    assert all("401" in each for each in complaints)
    complaints.clear()


def test_a_slow_press_on_cancel_outlasts_the_polling(page, site, table):
    experiment = site.submit(table, jobs.LONG | {"trials": "4000", "seed": "11"})
    page.goto(site.sign_in_link)
    page.goto(f"{site.url}/experiments/{experiment}/")
    page.get_by_role("button", name="Cancel").hover()
    page.mouse.down()
    for _ in range(2):
        page.wait_for_event("requestfinished", lambda request: request.url.endswith("/progress"))
    page.mouse.up()
    expect(page.locator("#progress")).to_have_attribute("data-status", "cancelled")
