"""Crowded figures in Chromium: what a click opens, and what a phone has room for."""

from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from dpcomp.dashboard.figures.theme import GREY
from tests.system import jobs

# Many of these have nearly the same error, so their points overlap.
CROWDED = {
    "columns": "age",
    "algorithms": "identity,uniform,hb,h,greedyh,hdmm,privelet,dawa,dpcube,ahp,efpa,privtree",
    "epsilons": "0.01,0.1,1,10",
}
PHONE = {"width": 375, "height": 740}

# For each point, its middle and four places near its rim, where nothing is drawn over it.
VISIBLE_PLACES = """plot => {
  const marks = [...plot.querySelectorAll(".scatterlayer .trace")].flatMap((trace) => {
    const { name, marker, customdata } = plot.data[trace.__data__[0].trace.index];
    return [...trace.querySelectorAll(".point")].map((path, index) => (
      { path, name, colour: marker.color, link: customdata?.[index] }
    ));
  });
  const covers = ({ path }, x, y) => {
    const at = new DOMPoint(x, y).matrixTransform(path.getScreenCTM().inverse());
    return path.isPointInFill(at) || path.isPointInStroke(at);
  };
  return marks.flatMap((mark) => {
    const { e, f } = mark.path.getScreenCTM();
    const isOnTop = ([x, y]) => [-0.3, 0.3].every((by) => (
      marks.findLast((each) => covers(each, x + by, y + by)) === mark
    ));
    return [[0, 0], [0, 3], [0, -3], [3, 0], [-3, 0]]
      .map(([dx, dy]) => [Math.round(e + dx), Math.round(f + dy)])
      .filter(isOnTop)
      .slice(0, 1)
      .map(([x, y]) => ({ x, y, name: mark.name, colour: mark.colour, link: mark.link }));
  });
}"""


@pytest.fixture(scope="module")
def site(chromium, deploy):
    with deploy("embedded") as deployment, deployment.serve_on_demand() as site:
        yield site


@pytest.fixture(scope="module")
def experiment(site, table):
    experiment = site.submit(table, CROWDED)
    site.finished(experiment)
    return f"{site.url}/experiments/{experiment}/"


@pytest.fixture(scope="module")
def report(site, table):
    site.deployment.output("run", str(table), *jobs.flags(CROWDED), "--report=report.html")
    return (site.deployment.folder / "report.html").read_text()


def coloured_places(page, plot):
    page.locator(f"#{plot} .point").first.wait_for(state="attached")
    page.locator(f"#{plot}").scroll_into_view_if_needed()
    places = page.locator(f"#{plot}").evaluate(VISIBLE_PLACES)
    return [place for place in places if place["colour"] != GREY]


def hover(page, plot, place):
    page.mouse.move(0, 0)
    expect(page.locator(f"#{plot} .hovertext")).to_have_count(0)
    page.mouse.move(place["x"], place["y"])
    return page.locator(f"#{plot} .hovertext tspan[style*=bold]").text_content()


def expect_release(page, place):
    (epsilon,) = parse_qs(place["link"])["epsilon"]
    heading = f"What {place['name']} released at ε = {epsilon}"
    expect(page.locator("#release h2")).to_have_text(heading)


def legend_share(page, plot):
    legend = page.locator(f"#{plot} .legend .bg").bounding_box()
    return legend["height"] / page.locator(f"#{plot}").bounding_box()["height"]


def test_every_coloured_point_of_a_frontier_opens_its_own_release(page, experiment):
    page.goto(experiment)
    page.locator("#frontier").evaluate("plot => delete plot.dataset.scrolls")
    places = coloured_places(page, "frontier")
    assert len(places) >= 15
    for place in places:
        assert hover(page, "frontier", place) == place["name"]
        page.mouse.click(place["x"], place["y"])
        expect_release(page, place)


def test_a_tap_opens_the_point_that_is_seen(chromium, experiment):
    with chromium.new_page(viewport=PHONE, has_touch=True, is_mobile=True) as page:
        page.goto(experiment)
        page.locator("#frontier").evaluate("plot => delete plot.dataset.scrolls")
        for place in coloured_places(page, "frontier")[::3]:
            page.touchscreen.tap(place["x"], place["y"])
            expect_release(page, place)


def test_a_quick_second_tap_opens_its_own_point(chromium, experiment):
    with chromium.new_page(viewport=PHONE, has_touch=True, is_mobile=True) as page:
        page.goto(experiment)
        page.locator("#frontier").evaluate("plot => delete plot.dataset.scrolls")
        first, *others = coloured_places(page, "frontier")[::7]
        # Plotly puts off a hover that comes soon after another. Here each one does, on any machine.
        page.touchscreen.tap(first["x"], first["y"])
        expect_release(page, first)
        page.evaluate("() => { const now = Date.now() - 1000; Date.now = () => now; }")
        for place in others:
            page.touchscreen.tap(place["x"], place["y"])
            expect_release(page, place)


@pytest.mark.parametrize("plot", ["signal", "shape", "domain"])
def test_the_explorers_coloured_points_answer_with_their_own_name(page, experiment, plot):
    page.goto(f"{experiment}explore")
    page.locator("#scene[data-live=false]").wait_for()
    places = [place for place in coloured_places(page, plot) if place.get("link")]
    assert [hover(page, plot, place) for place in places] == [place["name"] for place in places]
    page.mouse.click(places[-1]["x"], places[-1]["y"])
    page.wait_for_url(f"**pick={places[-1]['name']}*")


def test_the_offline_reports_points_answer_with_their_own_name(page, report):
    page.set_content(report)
    places = coloured_places(page, "frontier")
    assert len(places) >= 15
    assert [hover(page, "frontier", place) for place in places] == [p["name"] for p in places]


@pytest.mark.parametrize("where", ["site", "report"])
def test_a_phones_legend_names_the_coloured_lines_in_little_room(page, experiment, report, where):
    page.goto(experiment) if where == "site" else page.set_content(report)
    names = page.locator("#frontier .legendtext")
    expect(names).to_have_count(12)
    lines = page.evaluate("frontier.data.map(trace => [trace.name, trace.marker.color])")
    page.set_viewport_size(PHONE)
    expect(names).to_have_text([name for name, colour in lines if colour != GREY])
    assert legend_share(page, "frontier") < 0.2
