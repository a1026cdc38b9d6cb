"""Drafting a table's schema."""

import click

from dpcomp.cli.output import print_notes
from dpcomp.cli.reading import reading_options
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.schemas import drafted


@click.command()
@click.argument("source")
@click.option("--columns", metavar="A,B,...", help="Default: all that can be counted.")
@click.option("--bins", metavar="N", help="The most bins of a number or a date. Default: 100.")
@click.option("--format", type=click.Choice(["json"]), hidden=True, expose_value=False)
@reading_options
def schema(source: str, columns: str | None, bins: str | None, reading: Overrides) -> None:
    """Print a draft schema of the table SOURCE, as JSON.

    \b
    dpcomp schema visits.csv --columns region,age > schema.json
    """
    draft, notes = drafted(source, columns, bins, reading)
    click.echo(draft.text)
    print_notes(notes)
