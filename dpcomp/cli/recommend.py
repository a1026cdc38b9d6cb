"""The adviser on the command line."""

import click
from tqdm import tqdm

from dpcomp.bench.advice.search import LEAST_CONFIRMING
from dpcomp.bench.advice.trials import Runner
from dpcomp.bench.programs.contestants import resolve_local
from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.cli.reading import reading_options
from dpcomp.cli.running import jobs_option, range_options
from dpcomp.errors import printable
from dpcomp.jobs.advice import SEARCHED, Question, advise, plan_advice
from dpcomp.jobs.export import figure_text
from dpcomp.jobs.options import SEED, Options, epsilons_text, parse_jobs
from dpcomp.jobs.reading import Overrides
from dpcomp.jobs.sources import open_source
from dpcomp.jobs.workloads import open_workload

_HEADINGS = {
    "rmse_mean": "RMS error",
    "rmse_p95": "its 95th pct",
    "rmse_p95_bound": "bound on that",
    "worst_query_p95": "worst query's 95th pct",
}


@click.command(short_help="Find the smallest epsilon for an error, and the algorithm.")
@click.argument("source")
@click.option(
    "--max-error", metavar="E|P%", help="The RMS error, in records or as a share of them."
)
@click.option("--epsilon", metavar="E", help="Instead: the best algorithms at this epsilon.")
@click.option(
    "--public-count", is_flag=True, help="The number of records is public, and costs no epsilon."
)
@range_options
@click.option(
    "--epsilons",
    metavar="[LO,]HI",
    help=f"The range to search. Default: {epsilons_text(SEARCHED)}.",
)
@click.option(
    "--trials", metavar="N", help=f"Fresh trials to confirm with: at least {LEAST_CONFIRMING}."
)
@click.option("--seed", metavar="N", default=str(SEED), show_default=True)
@jobs_option
@reading_options
@format_option
def recommend(
    source: str,
    reading: Overrides,
    max_error: str | None,
    epsilon: str | None,
    epsilons: str | None,
    public_count: bool,
    workload: str | None,
    jobs: str | None,
    output_format: str,
    **given: str | None,
) -> None:
    """Find the smallest epsilon, and the algorithm, that meet an error in 95% of releases.

    The error is the root mean square (RMS) over the workload's queries. The worst query is
    further off, and the answer says how far.

    \b
    dpcomp recommend people.csv --columns age --max-error 50
    dpcomp recommend flight-delays --max-error 0.1%
    dpcomp recommend flight-delays --epsilon 0.5
    """
    question = Question.parse(max_error, epsilon, epsilons, public_count)
    options, processes = Options.parse(**given), parse_jobs(jobs)
    job, run = plan_advice(
        open_source(source, reading), options, question, open_workload(workload), resolve_local
    )
    print_notes([run.headline])
    run.plan.warm_up()
    with tqdm(unit=" trials", leave=False, disable=None) as bar:
        answer = advise(job, Runner(processes, bar.update))
    if output_format == "json":
        print_json(answer)
    elif output_format == "csv":
        print_rows([{key: each for key, each in answer.items() if key != "candidates"}], "csv")
    else:
        click.echo(f"{printable(answer['message'])}\n")
        rows = [
            [
                each["algorithm"],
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
