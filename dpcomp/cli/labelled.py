"""The commands on labelled tables."""

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from dpcomp.bench.programs.contestants import resolve_local
from dpcomp.bench.results import Row, varied_within
from dpcomp.cli.output import format_option, print_notes, print_rows, print_table
from dpcomp.cli.reading import reading_options
from dpcomp.cli.running import epsilons_option, require_a_result, run_with_bar, trial_options
from dpcomp.jobs.export import share_text
from dpcomp.jobs.labelled import LabelledJob, open_taxonomy
from dpcomp.jobs.options import parse_jobs
from dpcomp.jobs.reading import Overrides
from dpcomp.jobs.sources import open_source, table_example

_Command = Callable[..., Any]


def _column_options(command: _Command) -> _Command:
    for name, metavar, help_text in [
        ("--split", "COLUMN", "A column that marks each row as train or test."),
        ("--features", "A,B,...", "Learn from these alone. Default: every suitable column."),
        ("--ignore", "A,B,...", "Columns that are no features."),
        ("--target", "COLUMN", "The class column. An example has its own."),
    ]:
        command = click.option(name, metavar=metavar, help=help_text)(command)
    return command


@click.command(short_help="Compare private classification schemes on a labelled table.")
@click.argument("source")
@_column_options
@click.option("--folds", metavar="N", help="For cross-validation. Default: 5.")
@click.option(
    "--taxonomy",
    metavar="FILE|none",
    help="Trees over categories, and bounds, as JSON. Default: an example's own.",
)
@click.option("--schemes", metavar="A,B,...", help="Default: clientens,curatorens,noens.")
@click.option(
    "--publisher", metavar="NAME", help="diffgen (the default), grid, or a program's path."
)
@click.option("--specializations", metavar="H", help="How often a table is refined. Default: 7.")
@click.option("--learner", metavar="NAME", help="svm (the default) or tree.")
@click.option("--code", metavar="NAME", help="1-1 (the default), 1-all, exhaustive, dense, sparse.")
@click.option("--width", metavar="N", help="A random code's columns. Default: by the classes.")
@click.option("--zeros", metavar="SHARE", help="The sparse code's share of zeros. Default: 0.5.")
@click.option("--decoding", metavar="NAME", help="exponential (the default) or hamming.")
@click.option("--classes", metavar="N", help="Generate this many, or keep a table's largest.")
@click.option("--attributes", metavar="N", help="Generate this many, or keep a table's first.")
@click.option("--size", metavar="N", help="Generate this many records, or keep some at random.")
@epsilons_option
@trial_options
@reading_options
@format_option
def classify(
    source: str,
    reading: Overrides,
    taxonomy: str | None,
    jobs: str | None,
    output_format: str,
    **given: str | None,
) -> None:
    """Compare ClientEns, CuratorEns and NoEns on SOURCE: a table or a labelled example's name.

    Options from --schemes to --epsilons take lists, and every combination is run. Trials are
    spread over the folds.

    \b
    dpcomp classify adult-marital --epsilons 0.1,1,10
    dpcomp classify people.csv --target job --ignore name --specializations 4,7,10
    """
    from dpcomp.bench.ensembles.problem import PARAMETERS  # Slow to load.
    from dpcomp.jobs.ensembles import EnsembleOptions, plan_ensembles

    options = EnsembleOptions.parse(taxonomy=open_taxonomy(taxonomy), **given)
    processes = parse_jobs(jobs)
    job = plan_ensembles(
        open_source(source, reading), options, table_example(source), resolve=resolve_local
    )
    rows = _run(job, processes)
    if output_format != "table":
        print_rows(rows, output_format)
        require_a_result(rows)
        return
    rows = [row | asdict(job.table.under(row)) for row in rows]
    sizes = [name for name in ("classes", "features", "records") if _varies(rows, name)]
    figures = {
        "accuracy": "accuracy_mean",
        "±95%": "accuracy_margin",
        "majority": "majority",
        "non-private": "nonprivate",
        "tables per record": "delta",
    }
    names = ["scheme", *varied_within(rows, "scheme", list(PARAMETERS))]
    _print_groups(rows, [*sizes, "epsilon"], names, figures)
    print_notes(
        [
            "",
            "Accuracy is the share of test records that are classified correctly.",
            "Epsilon is divided by the most tables that one record enters.",
        ]
    )
    require_a_result(rows)


@click.command(short_help="Measure KDE resampling of a labelled table across sites.")
@click.argument("source")
@_column_options
@click.option("--test-share", metavar="SHARE", help="Held out in each trial. Default: 0.25.")
@click.option("--site-column", metavar="COLUMN", help="A column that names each row's site.")
@click.option("--sites", metavar="L,M,...", help="Simulated sites. Default: 1,2,4,6,8,10.")
@click.option("--resampler", metavar="NAME", help="kde (the default), or a program's path.")
@click.option("--kernel", metavar="NAME", help="epanechnikov (the default) or gaussian.")
@click.option("--bandwidth", metavar="FACTOR", help="On Silverman's rule. Default: 1.")
@click.option("--learners", metavar="A,B,...", help="Default: knn,nb,mlp.")
@trial_options
@reading_options
@format_option
def kde(
    source: str, reading: Overrides, jobs: str | None, output_format: str, **given: str | None
) -> None:
    """Measure what resampling SOURCE costs and leaks. It has no differential privacy guarantee.

    Options from --sites to --learners take lists, and every combination is run.

    \b
    dpcomp kde iris
    dpcomp kde visits.csv --target outcome --site-column hospital --bandwidth 0.5,1,2
    """
    from dpcomp.jobs.resampling import NO_GUARANTEE, ResamplingOptions, plan_resampling

    options, processes = ResamplingOptions.parse(**given), parse_jobs(jobs)
    job = plan_resampling(
        open_source(source, reading), options, table_example(source), resolve=resolve_local
    )
    rows = _run(job, processes)
    if output_format != "table":
        print_rows(rows, output_format)
    else:
        figures = {
            "phi": "phi_mean",
            "±95%": "phi_margin",
            "error": "error_resampled",
            "site alone": "error_alone",
            "DAPL": "dapl",
            "membership AUC": "membership_auc",
        }
        varied = varied_within(rows, "learner", ("resampler", "kernel", "bandwidth"))
        _print_groups(rows, ["sites"], ["learner", *varied], figures)
        print_notes(["", "Phi is the test error that resampling adds. DAPL is an estimate."])
    print_notes([NO_GUARANTEE])
    require_a_result(rows)


def _run(job: LabelledJob, processes: int | None) -> list[Row]:
    print_notes([job.headline, *job.notes])
    return run_with_bar(job.plan, processes)


def _varies(rows: Sequence[Row], key: str) -> bool:
    return len({row[key] for row in rows}) > 1


def _print_groups(
    rows: Sequence[Row], groups: Sequence[str], names: Sequence[str], figures: Mapping[str, str]
) -> None:
    """Rows that agree in `groups` stand together, and `names` tell them apart."""
    alignment = ">" * len(groups) + "<" * len(names) + ">" * (len(figures) + 1) + "<"
    header = [*groups, *names, *figures, "trials", ""]
    print_table(header, _lines(rows, groups, names, figures), alignment)


def _lines(
    rows: Sequence[Row], groups: Sequence[str], names: Sequence[str], figures: Mapping[str, str]
) -> Iterator[list[str]]:
    has_rivals, group_of = _varies(rows, "algorithm"), operator.itemgetter(*groups)
    for _, group in itertools.groupby(sorted(rows, key=group_of), key=group_of):
        yield []
        for row in group:
            remark = "competitive" if row["competitive"] and has_rivals else ""
            place = (row[key] for key in (*groups, *names))
            yield [
                *("" if value is None else str(value).removesuffix(".0") for value in place),
                *(_figure_text(key, row[key]) for key in figures.values()),
                f"{row['trials']:,}",
                f"not ranked: {row['unranked']}" if row["unranked"] else remark,
            ]


def _figure_text(key: str, value: float | None) -> str:
    return f"{round(value, 1):g}" if key == "delta" and value else share_text(value)
