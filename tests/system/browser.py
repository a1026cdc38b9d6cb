"""Driving the site in Chromium."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tests.system.deployment import Site
from tests.system.processes import PATIENCE_SECONDS

_UNWANTED = [
    # The address bar's hidden pages take a second of processor time for each new window.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
    # This list replaces Playwright's own, so these are repeated from it.
    *("AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter"),
    *("NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"),
]
_FLAGS = [
    f"--disable-features={','.join(_UNWANTED)}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def drawn_lines(plot: str) -> str:
    return f"#{plot} .scatterlayer .trace:has(.point)"


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


@contextmanager
def launched(program: str) -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser,
    ):
        yield browser


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1360, "height": 900})
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    return page


def upload(page: Page, site: Site, file: Path) -> None:
    page.goto(site.sign_in_link)
    page.get_by_label("Your table").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    page.wait_for_url("**/datasets/*/")


def choose_cells(page: Page, columns: Sequence[str], domain: str) -> None:
    for field, column in zip(["#id_columns", "#id_second_column"], columns, strict=False):
        page.select_option(field, column)
    page.fill("#id_domain", domain)


def choose_class(page: Page, task: str, target: str) -> None:
    page.locator(f".tabs a[href$={task}]").click()
    page.get_by_label("Class column").select_option(target)
    if task == "resampling":
        page.locator(f"[name=ignore][value='{target}']").uncheck()
    page.locator("#classes h2", has_text=target).wait_for()


def press_evaluate(page: Page) -> None:
    page.get_by_role("button", name="Evaluate").first.click()


def wait_until_finished(page: Page) -> None:
    ended = page.locator("#progress:is([data-status=done], [data-status=failed])")
    assert ended.get_attribute("data-status") == "done"


def click_point(page: Page, plot: str, trace: int, index: int) -> None:
    """Plotly takes clicks on a layer above its points, and only for the point under the mouse."""
    point = page.locator(f"#{plot} .scatterlayer .trace").nth(trace).locator(".point").nth(index)
    page.locator(f"#{plot}").scroll_into_view_if_needed()
    point.hover(force=True)
    page.locator(f"#{plot}.on-link").wait_for()
    page.mouse.down()
    page.mouse.up()


def overflow(page: Page) -> int:
    return int(page.evaluate("(e => e.scrollWidth - e.clientWidth)(document.documentElement)"))
