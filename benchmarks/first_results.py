"""How long a user waits for a frontier while a new site still evaluates its examples.

python benchmarks/first_results.py adult.csv.gz --columns age,hours-per-week --domain 64x64

Needs Chromium, and the environment that `make test` sets up.
"""

import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import Page

from tests.system import browser
from tests.system.database import background_batches_left
from tests.system.deployment import Deployment

_ALGORITHMS = 5


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--columns", metavar="A[,B]", required=True)
@click.option("--domain", metavar="512|64x64", default="", help="Default: the site's choice.")
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True)
def main(file: Path, columns: str, domain: str, workers: int) -> None:
    if not (program := browser.find_chromium()):
        raise click.ClickException("Chromium is not on the PATH.")
    # The browser starts first, or the examples would have a head start.
    with tempfile.TemporaryDirectory() as folder, browser.launched(program) as chromium:
        page, deployment = browser.new_page(chromium), Deployment(Path(folder))
        with deployment.serve(workers) as site:
            browser.upload(page, site, file)
            browser.choose_cells(page, columns.split(","), domain)
            _measure(page, deployment)


def _measure(page: Page, deployment: Deployment) -> None:
    background = background_batches_left(deployment)
    start = time.perf_counter()
    browser.press_evaluate(page)
    page.locator("#progress, .errorlist").first.wait_for()
    if refusals := page.locator(".errorlist").all_inner_texts():
        raise click.ClickException(" ".join(refusals))
    page.wait_for_function(
        "([drawn, count]) => document.querySelectorAll(drawn).length >= count",
        arg=[browser.DRAWN_ALGORITHMS, _ALGORITHMS],
    )
    first = time.perf_counter() - start
    page.set_default_timeout(0)  # A large experiment may take any time.
    browser.wait_until_finished(page)
    finished = time.perf_counter() - start

    click.echo(f"Background batches left when submitting: {background:,}")
    click.echo(f"{_ALGORITHMS} algorithms drawn after {first:.1f} s")
    click.echo(f"Finished after {finished:.1f} s ({page.inner_text('.progress span').strip()})")
    if not background:
        raise click.ClickException("The examples had finished, so this measured an idle site.")


if __name__ == "__main__":
    main()
