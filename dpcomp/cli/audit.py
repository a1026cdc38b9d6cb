"""The audit, on this machine alone."""

import textwrap

import click
from tqdm import tqdm

from dpcomp.bench.audit.report import Report
from dpcomp.cli.output import format_option, print_json, print_rows
from dpcomp.cli.running import flags_of
from dpcomp.planning.local_audit import AuditOptions, run_audit, summary_of


@click.command()
@click.argument("algorithm")
@flags_of(AuditOptions)
@format_option
def audit(algorithm: str, output_format: str, **given: str | None) -> None:
    """Run ALGORITHM on neighbouring inputs, and look for outputs that tell them apart too well.

    ALGORITHM is a built-in's name, or a program's path.
    It is also run on the standard benchmark's cases, at their own epsilons.

    \b
    dpcomp audit ./mine.py
    dpcomp audit efpa-dpbench --format json
    """
    options, layout = AuditOptions.parse(**given), "{l_bar}{bar}| {elapsed}"
    with tqdm(total=1, leave=False, disable=None, bar_format=layout, delay=1) as bar:
        report = run_audit(algorithm, options, lambda share: bar.update(share - bar.n))
    if output_format == "json":
        print_json({"algorithm": algorithm, **report.to_json()})
    elif output_format == "csv":
        print_rows([summary_of(algorithm, report)], output_format)
    else:
        click.echo(_in_words(report))


def _in_words(report: Report) -> str:
    evidence = report.evidence
    facts = {"Neighbours": report.neighbours, "Case": evidence.case}
    for name, each in zip("AB", evidence.inputs, strict=True):
        facts[f"Input {name}"] = str(each["values"] or each["description"])
    facts |= {"Change": evidence.change, "Event": evidence.event}
    for name, hits, runs in zip("AB", evidence.hits, evidence.runs, strict=True):
        facts[f"On {name}"] = f"{hits:,} of {runs:,} runs ({hits / runs:.1%})"
    heading = (
        "The evidence:" if evidence.is_violation else "The nearest that counting outputs came:"
    )
    others = {name: words for name, _, words in report.tests if words not in report.sentence}
    parts = [textwrap.fill(report.sentence, 100), _listed(others), f"{heading}\n{_listed(facts)}"]
    return "\n\n".join(filter(None, parts))


def _listed(facts: dict[str, str]) -> str:
    width = 4 + max(map(len, facts), default=0)
    return "\n".join(
        textwrap.fill(
            text, 100, initial_indent=f"  {name}".ljust(width), subsequent_indent=" " * width
        )
        for name, text in facts.items()
    )
