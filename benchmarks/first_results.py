"""How long a user waits for results while a new site still evaluates its examples.

python benchmarks/first_results.py adult.csv.gz --columns age,hours-per-week --domain 64x64
python benchmarks/first_results.py adult.csv.gz --task ensembles --target marital-status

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

# For each task: its main figure, and the lines in it that count as first results.
_FIRST = {"ranges": ("frontier", 5), "ensembles": ("by-epsilon", 3), "resampling": ("phi", 1)}


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--task", type=click.Choice(list(_FIRST)), default="ranges", show_default=True)
@click.option("--target", metavar="COLUMN", help="The class column, for the other two tasks.")
@click.option("--columns", metavar="A[,B]", default="")
@click.option("--domain", metavar="512|64x64", default="", help="Default: the site's choice.")
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True)
def main(file: Path, task: str, target: str, columns: str, domain: str, workers: int) -> None:
    if not (program := browser.find_chromium()):
        raise click.ClickException("Chromium is not on the PATH.")
    # The browser starts first, or the examples would have a head start.
    with tempfile.TemporaryDirectory() as folder, browser.launched(program) as chromium:
        page, deployment = browser.new_page(chromium), Deployment(Path(folder))
        with deployment.serve(workers) as site:
            browser.upload(page, site, file)
            if task == "ranges":
                browser.choose_cells(page, columns.split(","), domain)
            else:
                browser.choose_class(page, task, target)
            _measure(page, deployment, *_FIRST[task])


def _measure(page: Page, deployment: Deployment, plot: str, lines: int) -> None:
    background = background_batches_left(deployment)
    start = time.perf_counter()
    browser.press_evaluate(page)
    page.locator("#progress, .errorlist").first.wait_for()
    if refusals := page.locator(".errorlist").all_inner_texts():
        raise click.ClickException(" ".join(refusals))
    page.locator(browser.drawn_lines(plot)).nth(lines - 1).wait_for(state="attached")
    first = time.perf_counter() - start
    page.set_default_timeout(0)  # A large experiment may take any time.
    browser.wait_until_finished(page)
    finished = time.perf_counter() - start

    click.echo(f"Background batches left when submitting: {background:,}")
    click.echo(f"{lines} line(s) drawn after {first:.1f} s")
    click.echo(f"Finished after {finished:.1f} s ({page.inner_text('.progress span').strip()})")
    if not background:
        raise click.ClickException("The examples had finished, so this measured an idle site.")


if __name__ == "__main__":
    main()
