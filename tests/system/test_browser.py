"""The main job, as a user does it in Chromium."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.system import browser, jobs

HIGHLIGHT = "#truth .shapelayer path"


@pytest.fixture(scope="module")
def site(chromium, deploy):
    with deploy("embedded") as deployment, deployment.serve_on_demand() as site:
        yield site


@pytest.fixture(scope="module")
def experiment(site, table):
    experiment = site.submit(table, jobs.RESAMPLED)
    site.finished(experiment)
    return f"{site.url}/experiments/{experiment}/"


def evaluate(page, columns, domain, algorithms):
    browser.choose_cells(page, columns, domain)
    page.get_by_text("Workload, algorithms").click()
    for box in page.locator("[name=algorithms]:visible").all():
        if box.get_attribute("value") not in algorithms:
            box.uncheck()
    browser.press_evaluate(page)
    browser.wait_until_finished(page)


def keep_schemes_with_tables(page):
    for box in page.locator("[name=schemes]:not([value$=ens])").all():
        box.uncheck()


def highlighted(page):
    page.locator(HIGHLIGHT).wait_for(state="attached")
    [box] = page.evaluate("document.getElementById('truth').layout.shapes")
    return [(box["x0"], box["x1"]), (box["y0"], box["y1"])]


def tab_to(page, selector):
    for _ in range(100):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"The Tab key does not reach {selector}.")


@pytest.mark.parametrize(
    ("columns", "domain", "algorithms", "drawn"),
    [
        (["age"], "", jobs.ALGORITHMS_1D, "#truth .scatterlayer .trace"),
        (["age", "hours"], "16x16", jobs.ALGORITHMS_2D, "#release .heatmaplayer image"),
    ],
    ids=["1D", "2D"],
)
def test_from_an_upload_to_one_query(page, site, table, columns, domain, algorithms, drawn):
    browser.upload(page, site, table)
    expect(page.locator(".facts")).to_contain_text("3,000 rows")
    evaluate(page, columns, domain, algorithms)
    expect(page.locator(browser.drawn_lines("frontier"))).to_have_count(len(algorithms))

    # Uniform's error at the largest epsilon is far above the others, so no point hides it.
    names = page.evaluate("document.getElementById('frontier').data.map(trace => trace.name)")
    browser.click_point(page, "frontier", names.index("uniform"), -1)
    expect(page.locator("#release h2")).to_contain_text("What uniform released")
    expect(page.locator(drawn)).to_have_count(2)
    expect(page.locator(HIGHLIGHT)).to_have_count(0)

    browser.click_point(page, "errors", 0, -1)
    box, sentence = highlighted(page), page.locator("#query").inner_text()
    people = jobs.people()
    for column, (lowest, highest) in zip(columns, box, strict=False):
        people = people[people[column].between(lowest, highest)]
    assert f"There are {len(people):,}." in sentence

    assert "query" in parse_qs(urlsplit(page.url).query)
    page.reload()
    assert (highlighted(page), page.locator("#query").inner_text()) == (box, sentence)


def test_markup_in_a_column_name_stays_text(page, site, tmp_path):
    name = "</script><b>bold</b><img src=x onerror=console.error(1)>"
    file = tmp_path / "markup.csv"
    jobs.people().rename(columns={"age": name}).to_csv(file, index=False)

    browser.upload(page, site, file)
    expect(page.locator(".preview thead th").first).to_have_text(name)
    expect(page.locator("#counts .xtitle")).to_have_text(name)
    evaluate(page, [name], "", ["identity"])
    expect(page.locator("h1")).to_contain_text(name)
    page.locator("#contests a").first.click()
    page.locator("#landmark-1").click()
    expect(page.locator("#query")).to_contain_text(name)
    expect(page.locator("#truth .xtitle")).to_have_text(name)
    expect(page.locator("main b, main img")).to_have_count(0)


def test_a_bad_epsilon_is_explained_beside_its_field(page, site, table, complaints):
    browser.upload(page, site, table)
    browser.choose_cells(page, ["hours", "age"], "8x8")
    page.fill("#id_epsilons", "0.5, 0")
    browser.press_evaluate(page)

    message = page.locator(".field:has(#id_epsilons) .errorlist")
    expect(message).to_contain_text(re.compile(r"epsilon.*\b0\b", re.IGNORECASE))
    expect(page.locator("#id_epsilons")).to_be_focused()
    entered = {"columns": "hours", "second_column": "age", "domain": "8x8", "epsilons": "0.5, 0"}
    assert {name: page.input_value(f"#id_{name}") for name in entered} == entered
    # Chromium logs the refusal's own status.
    assert "status of 400" in complaints.pop()


def test_no_page_scrolls_sideways_on_a_phone(page, site, table, experiment):
    page.set_viewport_size({"width": 360, "height": 740})
    browser.upload(page, site, table)
    page.get_by_text("Workload, algorithms").click()
    page.locator("#counts .trace").wait_for()
    assert browser.overflow(page) == 0

    page.goto(experiment)
    page.locator("#contests a").first.click()
    page.locator("#errors .point").first.wait_for()
    assert browser.overflow(page) == 0

    page.goto(site.url)
    assert browser.overflow(page) == 0


def test_the_keyboard_reaches_a_release_and_a_query(page, experiment):
    page.goto(experiment)
    tab_to(page, "#contests a")
    algorithm = page.locator(":focus").inner_text().rstrip("*")
    page.keyboard.press("Enter")
    expect(page.locator("#release h2")).to_contain_text(f"What {algorithm} released")
    expect(page.locator("#release")).to_be_focused()

    tab_to(page, "#landmark-1")
    page.keyboard.press("Enter")
    expect(page.locator(HIGHLIGHT)).to_have_count(1)
    expect(page.locator("#landmark-1")).to_be_focused()


def test_back_shows_the_form_as_it_was_sent(page, site, table):
    browser.upload(page, site, table)
    evaluate(page, ["age", "hours"], "8x8", ["identity"])
    page.go_back()
    expect(page.locator("#histogram")).to_contain_text("8 × 8 cells")
    expect(page.locator("form.evaluation")).to_have_attribute("data-dimensions", "2")


def test_a_labelled_table_reaches_both_dashboards(page, site, flowers, tmp_path):
    (file := tmp_path / "flowers.csv").write_bytes(flowers)
    (taxonomy := tmp_path / "bounds.json").write_text(
        '{"numeric_bounds": {"height": {"min": 0, "max": 6}}}'
    )
    browser.upload(page, site, file)
    dataset = page.url
    browser.choose_class(page, "ensembles", "kind")
    page.get_by_text("Schemes, taxonomy and trials").click()
    page.get_by_label("Load a taxonomy").set_input_files(taxonomy)
    expect(page.locator("#classes")).to_contain_text("into its bounds 0:6")
    keep_schemes_with_tables(page)
    page.get_by_label("Trials").fill("2")
    browser.press_evaluate(page)
    browser.wait_until_finished(page)
    expect(page.locator(browser.drawn_lines("by-epsilon"))).to_have_count(3)
    page.locator("#contests a[data-release]").last.click()
    with page.expect_download() as download:
        page.get_by_text("Download the simulated table").click()
    assert "simulated count of" in download.value.path().read_text()

    page.goto(dataset)
    browser.choose_class(page, "resampling", "kind")
    expect(page.locator("#classes")).to_contain_text("240 records in 3 classes")
    page.get_by_text("Kernels, learners and trials").click()
    page.get_by_label("Trials").fill("2")
    browser.press_evaluate(page)
    expect(page.locator("#resampled .point")).to_have_count(180)
    page.get_by_label("Across").select_option("width")
    expect(page.locator("#original .xtitle")).to_have_text("width")
    browser.wait_until_finished(page)
    page.set_viewport_size({"width": 390, "height": 800})
    site.daemon.wait_for("the figures fit", lambda: not browser.overflow(page))


@pytest.mark.parametrize("task", ["ensembles", "resampling"])
def test_a_release_with_long_names_fits_a_phone(page, site, flowers, tmp_path, task):
    target = "kind" * 15
    content = flowers.replace(b"kind", target.encode()).replace(b"rose", b"rose" * 15)
    (file := tmp_path / "flowers.csv").write_bytes(content)
    browser.upload(page, site, file)
    browser.choose_class(page, task, target)
    page.locator("form.evaluation summary").click()
    page.get_by_label("Trials").fill("1")
    keep_schemes_with_tables(page)
    browser.press_evaluate(page)
    browser.wait_until_finished(page)
    page.set_viewport_size({"width": 375, "height": 800})
    page.locator(":is(#contests, #leaks) a[data-release]").first.click()
    page.locator("#release header").wait_for()
    site.daemon.wait_for("the page fits", lambda: not browser.overflow(page))
