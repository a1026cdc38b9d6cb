"""Remake docs/frontier.png from a real site, as a visitor sees a bundled example.

python -m scripts.make_frontier_picture
"""

import tempfile
from pathlib import Path

from tests.system import browser
from tests.system.deployment import Deployment

OUT = Path(__file__).resolve().parents[1] / "docs" / "frontier.png"

_EXAMPLE, _EPSILON = "temperature-dew-point", "0.1"
_MARGIN_PIXELS = 16
# A whole site would evaluate every example first.
_QUEUE_EXAMPLE = f"""
from dpcomp.bundled import examples
from dpcomp.catalog.uploads import store_example
from dpcomp.experiments.examples import evaluate_by_default

print(evaluate_by_default(store_example(examples()["{_EXAMPLE}"])).pk)
"""


def photograph(address: str) -> None:
    if not (program := browser.find_chromium()):
        raise SystemExit("Install Chromium first.")
    with browser.launched(program) as chromium:
        page = browser.new_page(chromium)
        # A full-page screenshot would resize the window, and might catch a figure being redrawn.
        page.set_viewport_size({"width": 1360, "height": 2000})
        page.goto(address)
        page.locator(f"#contests a[id$='-{_EPSILON}']").first.click()
        page.locator("#errors .point").first.wait_for()
        page.mouse.move(0, 0)
        page.evaluate("scrollTo(0, 0)")
        bottom = page.locator("#release").evaluate("panel => panel.getBoundingClientRect().bottom")
        width = page.evaluate("innerWidth")
        page.screenshot(
            path=OUT,
            clip={"x": 0, "y": 0, "width": width, "height": bottom + _MARGIN_PIXELS},
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(Path(folder))
        with deployment.serve(workers=None) as site:
            printed = deployment.output("shell", "--no-imports", "--command", _QUEUE_EXAMPLE)
            experiment = int(printed.split()[-1])
            with deployment.start("worker", "--workers=1"):
                site.finished(experiment)
            photograph(f"{site.url}/experiments/{experiment}/")
    print(f"Wrote {OUT}.")


if __name__ == "__main__":
    main()
