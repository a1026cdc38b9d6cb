"""How a file is read: the options that override it, and the command that shows it."""

import functools
from collections.abc import Callable
from typing import Any

import click

from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.errors import InputError
from dpcomp.planning.overrides import OVERRIDES, Overrides, given_overrides
from dpcomp.planning.sources import describe, open_source
from dpcomp.spelling import flag
from dpcomp.tables.histogram import domain_text


def reading_options_for(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The command gets them together, as `reading`."""

    def add_flags(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathered(**given: Any) -> Any:
            others = {name: value for name, value in given.items() if name not in OVERRIDES}
            try:
                return command(reading=given_overrides(given), **others)
            except InputError as error:
                if error.field in OVERRIDES:
                    raise InputError(f"{error} The option is {flag(error.field)}.") from error
                raise

        for name in reversed(names):
            each = OVERRIDES[name]
            click.option(flag(name), metavar=each.shape, help=f"Reading: {each.meaning}")(gathered)
        return gathered

    return add_flags


reading_options = reading_options_for(*OVERRIDES)


@click.command()
@click.argument("file")
@reading_options
@format_option
def inspect(file: str, reading: Overrides, output_format: str) -> None:
    """Show how FILE is read."""
    description = describe(open_source(file, reading))
    if output_format == "json":
        print_json(description)
        return
    columns = description["columns"]
    if output_format == "csv":
        print_rows(columns, output_format)
    else:
        facts = {"rows": description["rows"], **description.get("reading", {})}
        if "domain" in description:
            facts["cells"] = domain_text(description["domain"])
        known = {key: fact for key, fact in facts.items() if fact or key == "header_line"}
        click.echo(", ".join(f"{key.replace('_', ' ')}: {fact!r}" for key, fact in known.items()))
        keys = ["name", "type", "style", "count", "min", "max", "missing", "unparsed"]
        rows = [[_plain(column.get(key)) for key in keys] for column in columns]
        print_table(keys, rows, "<<<>>>>>")
    print_notes([*description["notes"], *filter(None, (each.get("problem") for each in columns))])


def _plain(value: Any) -> str:
    return "" if value is None else str(value)
