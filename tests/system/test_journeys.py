"""A researcher and a data owner, each from a question to an answer, and every page they pass."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dpcomp.bundled.table_examples import table_examples
from tests.system import browser

FEW = "algorithms=hb,mwem&shapes=8,1"
# Some of each thing that a new site computes for itself, which takes many minutes in full.
FURNISH = """
from dpcomp.bundled import examples
from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.uploads import store_example, store_table_example
from dpcomp.experiments.contestants import enter_built_ins
from dpcomp.experiments.models import Batch
from dpcomp.experiments.queue import wake
from dpcomp.experiments.submit import submit_run
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges
from dpcomp.bench.task import get_task
from dpcomp.planning.planner import plan_run

few = RangeOptions.parse(algorithms="identity,uniform,hb", trials=5)
for example in examples().values():
    submit_run(plan_ranges(few, RunContext(example.histogram())), store_example(example), None)
iris = table_examples()["iris"]
for task in map(get_task, ["ensembles", "resampling"]):
    run = plan_run(task, task.options(trials=1), RunContext(iris.table(), iris))
    submit_run(run, store_table_example(iris), None)
store_table_example(table_examples()["glass"])
enter_built_ins()
checks = Batch.objects.filter(setting=None)
checks.exclude(review__contestant__name__in=["identity", "uniform"]).update(needs="nobody")
wake(Batch.objects.all())
"""


@pytest.fixture(scope="module")
def site(chromium, deploy):
    with deploy("embedded") as deployment, deployment.serve(None) as site:
        deployment.output("shell", "--no-imports", "--command", FURNISH)
        with deployment.start("worker", "--workers=2"):
            yield site


def explore(page, site, query):
    page.goto(site.sign_in_link)
    page.goto(f"{site.url}/explore/?{query}")
    settled(page)


def settled(page):
    expect(page.locator("#scene[data-live=false]:not(:has(#backlog))")).to_be_visible()


def ranking(page):
    return [name.rstrip("*") for name in page.locator("#standing a.algorithm").all_inner_texts()]


def flaws(page):
    found = Axe().run(page).response["violations"]
    return [each["id"] for each in found if each["impact"] in ("serious", "critical")]


def test_a_researcher_finds_the_signal_at_which_the_winner_changes(page, site):
    explore(page, site, FEW)
    first, *_, last = page.locator("#reigns a").all_inner_texts()
    assert first != last
    for winner, link in ((last, page.locator("#reigns a").last), (first, page.locator("#reign-1"))):
        link.click()
        expect(page.locator("#standing .picked a")).to_contain_text(winner)
        assert ranking(page)[0] == winner

    held = page.locator("#standing h2").inner_text()
    page.reload()
    expect(page.locator("#standing h2")).to_have_text(held)
    page.go_back()
    expect(page.locator("#standing .picked a")).to_contain_text(last)


def test_a_researcher_finds_where_identity_beats_mwem(page, site):
    explore(page, site, FEW)
    page.get_by_role("link", name="Findings for this view").click()
    page.locator("#losses tr", has_text="mwem").locator("td").first.get_by_role("link").click()
    expect(page.locator("#standing .picked a")).to_contain_text("mwem")
    assert ranking(page).index("identity") < ranking(page).index("mwem")


def test_a_slider_queues_what_is_missing_and_a_point_can_be_picked(page, site):
    explore(page, site, FEW)
    page.locator("#choose-scale").press("ArrowRight")
    page.wait_for_url(re.compile("scale=100000"))
    settled(page)
    expect(page.locator("#standing h2")).to_contain_text("signal 10")
    assert sorted(ranking(page)) == ["hb", "identity", "mwem", "uniform"]
    browser.click_point(page, "signal", trace=-1, index=-1)
    page.wait_for_url(re.compile("epsilon=10.*pick=uniform"))


def test_a_data_owner_goes_from_a_file_and_an_error_to_an_epsilon(page, site, table):
    page.goto(site.sign_in_link)
    page.get_by_role("navigation", name="Site").get_by_role("link", name="Advice").click()
    page.get_by_label("Your table").set_input_files(table)
    page.get_by_role("button", name="Upload and continue").click()
    page.locator("#id_columns").select_option("age")
    page.get_by_label("I can accept an error of").fill("1%")
    page.get_by_role("button", name="Advise me").click()
    expect(page.locator(".verdict")).to_have_text(
        re.compile(r"Use \S+ \+ nonnegative\s*at ε = 0\.\d+")
    )
    expect(page.locator("#truth .scatterlayer .trace").first).to_be_attached()
    assert flaws(page) == []
    page.locator(".verdict a").click()
    expect(page.get_by_role("heading", name="What it does")).to_be_visible()


def test_a_data_owner_goes_from_a_whole_table_to_any_marginal(page, site, table):
    browser.upload(page, site, table)
    page.locator(".tabs a[href$=marginals]").click()
    page.get_by_text("Algorithms, δ, bins").click()
    page.locator("#id_algorithms").fill("mst,gaussian")
    page.locator("#id_epsilons").fill("1")
    browser.press_evaluate(page)
    browser.wait_until_finished(page)
    page.locator("#lines a[id^=line-mst]").click()
    expect(page.locator("#release h2")).to_contain_text("What mst released")
    expect(page.locator("#measured .textpoint").first).to_be_attached()
    page.get_by_label("Up", exact=True).select_option("")
    expect(page.locator("#bars .barlayer .trace")).to_have_count(2)
    assert flaws(page) == []


@pytest.mark.parametrize(
    ("task", "example", "plot"),
    [("graph", "country-borders", "shares"), ("stream", "alerts", "curve")],
)
def test_a_data_owner_goes_from_a_graph_or_a_stream_to_a_release(
    page, site, tmp_path, task, example, plot
):
    (file := tmp_path / "data.csv").write_bytes(table_examples()[example].csv())
    browser.upload(page, site, file)
    page.locator(f".tabs a[href$={task}]").click()
    page.locator("#id_epsilons").fill("1")
    browser.press_evaluate(page)
    browser.wait_until_finished(page)
    expect(page.locator(f"#{plot} .scatterlayer .trace:has(.js-line)").nth(1)).to_be_attached()
    page.get_by_role("link", name="Next trial").click()
    expect(page.locator("#release")).to_contain_text("Trial 2 of")
    assert flaws(page) == []


def test_a_refused_upload_keeps_its_file_for_another_try(page, site, complaints, tmp_path):
    (file := tmp_path / "weights.csv").write_text("61,5\n72,05\n")
    page.goto(site.sign_in_link)
    page.get_by_label("Your table").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator("#overrides .errorlist")).to_contain_text("one number or several")
    assert "400" in complaints.pop()
    page.get_by_label("Separator").fill("none")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator(".preview")).to_contain_text("72.05")


def test_a_design_is_previewed_and_evaluated(page, site):
    page.goto(site.sign_in_link)
    page.goto(f"{site.url}/library/design")
    page.get_by_label("Cells").fill("8x8")
    page.get_by_label("Cells").blur()
    expect(page.locator(".heatmaplayer image")).to_be_attached()
    page.get_by_role("button", name="Add and evaluate").click()
    browser.wait_until_finished(page)


def test_a_report_draws_with_no_server(chromium, site, tmp_path):
    report = tmp_path / "out.html"
    site.deployment.output("run", "flight-delays", "--algorithms=hb,identity", f"--report={report}")
    page, requested = browser.new_page(chromium), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator(browser.drawn_lines("frontier"))).to_have_count(2)
    assert [url for url in requested if not url.startswith("data:")] == [report.as_uri()]
    assert flaws(page) == []
    page.close()


@pytest.mark.parametrize("width", [1360, 375])
def test_every_page_fits_and_is_accessible(page, site, width):
    paths = ["", f"explore/?{FEW}", "findings/", "advice/", "library/", "library/design"]
    paths += ["workloads/", "algorithms/", "algorithms/dawa/", "experiments/", "experiments/1/"]
    paths += ["datasets/1/", "datasets/1/?task=advice", "status/", "leaderboards/", "submit/"]
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(site.sign_in_link)
    for path in paths:
        page.goto(f"{site.url}/{path}")
        assert (path, browser.overflow(page), flaws(page)) == (path, 0, [])


def test_the_api_page_uploads_a_table_under_the_security_policy(page, site, table):
    """The fixture fails it on any console error, and on any request to another host."""
    response = page.goto(f"{site.url}/api/v1/docs")
    assert response.headers["content-security-policy"].startswith("default-src 'self';")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(site.token)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux .btn-done").click()
    upload = page.locator(".opblock-post", has=page.locator("[data-path='/api/v1/datasets']"))
    upload.locator(".opblock-summary-control").click()
    upload.get_by_role("button", name="Try it out").click()
    upload.locator("[type=file]").set_input_files(table)
    for name, value in {"columns": "age", "algorithms": "identity"}.items():
        upload.locator(f"[data-property-name={name}] [type=text]").fill(value)
        # Swagger UI takes in what is typed after a delay, and then disables "Send empty value".
        expect(upload.locator(f"[data-property-name={name}] [type=checkbox]")).to_be_disabled()
    upload.get_by_role("button", name="Execute").click()
    expect(upload.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
