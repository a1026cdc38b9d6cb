"""Commands that bring in published datasets."""

from typing import Any

import click
from tqdm import tqdm

from dpcomp.bundled import dpbench
from dpcomp.cli.output import format_option, print_notes, print_rows
from dpcomp.site import set_up
from dpcomp.tables.histogram import domain_text


@click.group()
def datasets() -> None:
    """Bring in published datasets."""


@datasets.command("import")
@click.argument("collection", type=click.Choice(["dpbench"], case_sensitive=False))
@click.option(
    "--from",
    "source",
    metavar="DIR|URL",
    help="A checkout of dpcomp_core, its datafiles folder, or a mirror of that. Default: GitHub.",
)
@format_option
def import_collection(collection: str, source: str | None, output_format: str) -> None:
    """Import DPBench's 28 histograms, for `dpcomp run` and the site. Each SHA-256 is checked."""
    set_up(migrate=True)
    summaries = import_dpbench(source)
    rows = [
        {"name": name, "domain": domain_text(summary["domain"]), "records": summary["rows"]}
        for name, summary in summaries.items()
    ]
    print_rows(rows, output_format)
    print_notes([f"Imported {len(summaries)} histograms. Try: dpcomp run {next(iter(summaries))}"])


def import_dpbench(source: str | None) -> dict[str, Any]:
    """Returns each one's summary, by its name."""
    from dpcomp.catalog.uploads import store_imported

    published = dpbench.published().values()
    with tqdm(total=len(published), unit=" files", leave=False, disable=None) as bar:
        dpbench.import_all(source, bar.update)
    return {each.name: store_imported(each).summary for each in published}
