"""`dpcomp release` and `dpcomp ledger`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.cli.reading import reading_options_for
from dpcomp.cli.running import flags_of
from dpcomp.errors import InputError, printable
from dpcomp.planning.overrides import Overrides
from dpcomp.releasing.functions import NOT_FOR_PUBLICATION, open_ledger
from dpcomp.releasing.options import LedgerOptions, ReleaseOptions
from dpcomp.releasing.publishing import publish
from dpcomp.releasing.records import Records
from dpcomp.spelling import number_text


class _EachFlagOnce(click.Command):
    """Otherwise the last would win, and budget would be spent on a part of what was meant."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = Counter(word.partition("=")[0] for word in args if word.startswith("--"))
        if repeated := [flag for flag, times in flags.items() if times > 1]:
            raise InputError(f"Give {repeated[0]} once. A list has commas, as in age*sex,sex*job.")
        return super().parse_args(ctx, args)


@click.command(cls=_EachFlagOnce)
@click.argument("source")
@flags_of(ReleaseOptions)
@reading_options_for("encoding", "separator", "header_line", "decimal", "dates", "missing")
@format_option
def release(source: str, reading: Overrides, output_format: str, **given: Any) -> None:
    """Make a real private release of the table SOURCE, and pay for it from a ledger.

    It needs a reviewed --schema, an --epsilon, a --ledger and a folder --out. Try it with
    --dry-run first, since budget that is spent never comes back.

    \b
    dpcomp ledger budget.jsonl --create --epsilon 3 --delta 1e-6
    dpcomp release visits.csv --schema schema.json --tables age*sex,sex*region \\
        --person patient --cap 5 --epsilon 1 --ledger budget.jsonl --out tables
    """
    options = ReleaseOptions.parse_local(**given)

    def tell_owner(plan: str, records: Records) -> None:
        print_notes(
            [plan, NOT_FOR_PUBLICATION, *(f"  {x}" for x in [records.count, *records.doubts])]
        )
        if records.doubts and not options.dry_run and sys.stdin.isatty():
            click.confirm("Spend the budget on the file as it is?", abort=True, err=True)

    if not (published := publish(source, options, reading, tell_owner)):
        print_notes(["This was a dry run. Nothing was spent or written."])
        return
    statement, out = published.statement, Path(str(options.out))
    paths = [str(out / name) for name in [*statement["files"], "report.html", "release.json"]]
    if output_format == "json":
        print_json(statement)
    elif output_format == "csv":
        print_rows([{"file": path} for path in paths], "csv")
    else:
        left = f"The ledger has ε = {statement['ledger']['epsilon_left']:g} left."
        spent = f"Released {statement['released']}, with {statement['algorithm']}. {left}"
        click.echo("\n".join(map(printable, [spent, statement["protection"][0], "", *paths])))


@click.command()
@click.argument("file")
@flags_of(LedgerOptions)
@format_option
def ledger(file: str, output_format: str, **given: Any) -> None:
    """Show the privacy budget in FILE and what it paid for, or make a new one.

    \b
    dpcomp ledger budget.jsonl --create --epsilon 3 --delta 1e-6
    """
    found = open_ledger(file, LedgerOptions.parse(**given))
    summary = found.summary()
    if output_format == "json":
        print_json(summary)
    elif output_format == "csv":
        print_rows([summary], "csv")
    else:
        delta = f", and δ = {summary['delta_spent']:g} of {found.delta:g}" * bool(found.delta)
        whom = summary["protects"] or "rows or people, as its first release does"
        spent = f"Spent ε = {summary['epsilon_spent']:g} of {found.epsilon:g}{delta}."
        click.echo(printable(f"{spent} It protects {whom}."))
        if found.charges:
            rows = [
                [x.date, *map(number_text, (x.epsilon, x.delta)), x.what] for x in found.charges
            ]
            print_table(["date", "epsilon", "delta", "released"], rows, "<>><")
