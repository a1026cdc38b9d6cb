"""Running an experiment again from its bundle."""

from pathlib import Path

import click

from dpcomp.cli.output import format_option, print_notes
from dpcomp.cli.reading import reading_options
from dpcomp.cli.results import print_results, report_option, write_report
from dpcomp.cli.running import jobs_option, require_a_result, run_with_bar
from dpcomp.errors import InputError
from dpcomp.planning.bundles import open_bundle
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.sources import open_source
from dpcomp.spelling import flag

DIFFERS = 1


@click.command()
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--on", "own", metavar="FILE", help="Use your own data. It stays on this machine.")
@click.option("--columns", metavar="A[,B]", help="With --on, where yours have other names.")
@click.option("--weight", metavar="COLUMN", help="With --on, if its rows are counts.")
@click.option("--bounds", metavar="LO:HI[,LO:HI]", help="With --on.")
@click.option("--domain", metavar="512|64x64", help="With --on.")
@click.option("--target", metavar="COLUMN", help="With --on, for a labelled table.")
@click.option(
    "--set", "others", metavar="OPTION=VALUE", multiple=True, help="With --on: any other."
)
@click.option("--trust-programs", is_flag=True, help="Run its submitted code, with no sandbox.")
@jobs_option
@report_option
@reading_options
@format_option
def replay(
    bundle: Path,
    reading: Overrides,
    own: str | None,
    others: tuple[str, ...],
    trust_programs: bool,
    jobs: str | None,
    report: tuple[Path, ...],
    output_format: str,
    **given: str | None,
) -> None:
    """Run the experiment in BUNDLE, and check its figures. The status is 1 if any differ.

    \b
    dpcomp replay experiment-12.zip
    dpcomp replay experiment-12.zip --on patients.csv --columns age
    """
    opened, processes = open_bundle(bundle), parse_jobs(jobs)
    changes = {name: value for name, value in given.items() if value}
    changes |= {x.partition("=")[0].replace("-", "_"): x.partition("=")[2] for x in others}
    if (changes or reading) and not own:
        raise InputError(
            f"{flag(min([*changes, *reading]))} describes your own file. Give that with --on."
        )
    if opened.programs and not trust_programs:
        raise InputError(
            f"This bundle holds submitted code: {', '.join(opened.programs)}. It would run with "
            "all your rights. Read it in the zip's folder programs, then add --trust-programs."
        )
    run = opened.plan(open_source(own, reading) if own else None, changes)
    print_notes([f"{own or opened.title}: {run.headline}", *run.notes])
    rows = run_with_bar(run.plan, processes)
    print_results(run, rows, output_format)
    write_report(report, own or opened.title, run, rows)
    require_a_result(rows)
    if own:
        return
    same, stored = opened.compare(run.plan, rows)
    if same == stored:
        print_notes([f"All {stored:,} finished results of the bundle are repeated."])
        return
    made_with = "; ".join(sorted({str(row.get("versions")) for row in opened.results}))
    print_notes([f"{stored - same:,} of {stored:,} results differ. The bundle used {made_with}."])
    raise click.exceptions.Exit(DIFFERS)
