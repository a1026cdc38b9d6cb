"""Results for standard output, and notes for standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from dpcomp.errors import printable
from dpcomp.export import csv_text

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(printable(note), err=True)


def print_json(result: Any) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def print_rows(rows: Sequence[Mapping[str, Any]], output_format: str) -> None:
    if output_format == "json":
        print_json(rows)
    elif output_format == "csv":
        click.echo(csv_text(rows), nl=False)
    else:
        cells = [[str(cell) for cell in row.values()] for row in rows]
        print_table(list(rows[0]), cells, "<".ljust(len(rows[0]), ">"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> None:
    """`alignment` has < or > for each column. An empty row leaves a blank line."""
    lines = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*filter(None, lines), strict=True)]
    for line in lines:
        cells = zip(line, alignment, widths, strict=False)
        click.echo("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
