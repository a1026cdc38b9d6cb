"""The adviser on the command line."""

from typing import Any

import click
from tqdm import tqdm

from dpcomp.bench.advice.trials import Runner
from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.cli.reading import reading_options
from dpcomp.cli.running import flags_for, jobs_option
from dpcomp.errors import printable
from dpcomp.export import figure_text
from dpcomp.planning.advice_words import choice_words
from dpcomp.planning.advisers import consult_local, options_of_advisers, suggested_release
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.overrides import Overrides

_TO_RELEASE = (
    "To release for real, put this draft in schema.json and review it, make a budget with dpcomp "
    "ledger, and run the last line on the sensitive file."
)


@click.command()
@click.argument("source")
@click.option("--task", metavar="NAME", help="Advise on another task than range queries.")
@flags_for(options_of_advisers().values())
@jobs_option
@reading_options
@format_option
def recommend(
    source: str, reading: Overrides, jobs: str | None, output_format: str, **given: Any
) -> None:
    """Find the smallest epsilon, and the algorithm, that meet an error in 95% of releases.

    The error is the root mean square (RMS) over the workload's queries. The worst query is
    further off, and the answer says how far. To limit every query, use --max-query-error or
    --max-relative-error.

    \b
    dpcomp recommend people.csv --columns age --max-error 50
    dpcomp recommend flight-delays --max-error 0.1%
    dpcomp recommend flight-delays --epsilon 0.5
    dpcomp recommend visits.csv --columns region --person patient --max-query-error 100
    dpcomp recommend adult --task marginals --ways 2 --max-error 0.05
    """
    processes = parse_jobs(jobs)
    adviser, consultation, run = consult_local(source, reading, given)
    print_notes([run.headline])
    run.plan.warm_up()
    with tqdm(unit=" trials", leave=False, disable=None) as bar:
        answer = adviser.advise(consultation, Runner(processes, bar.update))
    task = run.plan.problem.task_name
    release = suggested_release(task, source, run.stored_options, run.details, answer)
    if output_format == "json":
        print_json(answer)
    elif output_format == "csv":
        print_rows([{key: each for key, each in answer.items() if key != "candidates"}], "csv")
    else:
        click.echo(f"{printable(answer['message'])}\n")
        rows = [
            [
                choice_words(each),
                f"{each['epsilon']:g}",
                *(figure_text(each[key]) for key in adviser.headings),
                f"{each['trials']:,}",
                f"takes the {each['public']} as public"
                if each["public"]
                else each.get("remark") or "",
            ]
            for each in answer["candidates"]
        ]
        header = ["algorithm", "epsilon", *adviser.headings.values(), "fresh trials", ""]
        print_table(header, rows, "<" + ">" * (len(header) - 2) + "<")
    print_notes(answer["notes"])
    if release and output_format == "table":
        print_notes(["", _TO_RELEASE, *release["schema"].splitlines(), "", *release["remarks"]])
        print_notes([release["command"]])
