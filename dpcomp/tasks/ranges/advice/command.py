"""The adviser on the command line."""

from typing import Any

import click
from tqdm import tqdm

from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.cli.reading import reading_options
from dpcomp.cli.running import flags_of, jobs_option
from dpcomp.errors import printable
from dpcomp.export import figure_text
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.advice.answers import advise, plan_advice
from dpcomp.tasks.ranges.advice.message import choice_words
from dpcomp.tasks.ranges.advice.question import AdviceOptions
from dpcomp.tasks.ranges.advice.trials import Runner

_HEADINGS = {
    "rmse_mean": "RMS error",
    "rmse_p95": "its 95th pct",
    "rmse_p95_bound": "bound on that",
    "worst_query_p95": "worst query's 95th pct",
}


@click.command()
@click.argument("source")
@flags_of(AdviceOptions)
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
    """
    options, processes = AdviceOptions.parse_local(**given), parse_jobs(jobs)
    consultation, run = plan_advice(
        options, RunContext(open_source(source, reading), resolve=resolve_local)
    )
    print_notes([run.headline])
    run.plan.warm_up()
    with tqdm(unit=" trials", leave=False, disable=None) as bar:
        answer = advise(consultation, Runner(processes, bar.update))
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
                *(figure_text(each[key]) for key in _HEADINGS),
                f"{each['trials']:,}",
                f"takes the {each['public']} as public" if each["public"] else "",
            ]
            for each in answer["candidates"]
        ]
        header = ["algorithm", "epsilon", *_HEADINGS.values(), "fresh trials", ""]
        print_table(header, rows, "<>>>>>><")
    print_notes(answer["notes"])
