"""The Python interface: the commands' jobs, as functions that return DataFrames."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from dpcomp.bench.advice.trials import Runner
from dpcomp.bench.local import run_plan
from dpcomp.bench.programs.contestants import resolve_local
from dpcomp.jobs.advice import Question, advise, plan_advice
from dpcomp.jobs.auditing import AuditOptions, run_audit, summary_of
from dpcomp.jobs.ensembles import EnsembleOptions, plan_ensembles
from dpcomp.jobs.labelled import LabelledJob, open_taxonomy
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, Options, parse_jobs
from dpcomp.jobs.plugged import plan_counts
from dpcomp.jobs.ranges import RangeJob
from dpcomp.jobs.reading import Overrides
from dpcomp.jobs.resampling import ResamplingOptions, plan_resampling
from dpcomp.jobs.sources import describe, open_source, table_example
from dpcomp.jobs.workloads import open_workload

Source = str | os.PathLike[str] | pd.DataFrame | ArrayLike
Names = str | Sequence[str]
Wholes = str | int | Iterable[int]
Numbers = str | float | Iterable[float]


def run(
    source: Source,
    *,
    columns: str | Sequence[str] | None = None,
    weight: str | None = None,
    bounds: str | Sequence[Any] | None = None,
    domain: str | int | Sequence[int] | None = None,
    scale: int | None = None,
    workload: str | os.PathLike[str] | pd.DataFrame | None = None,
    algorithms: str | Iterable[str] | None = None,
    epsilons: str | float | Iterable[float] = EPSILONS,
    trials: int = TRIALS,
    seed: int = SEED,
    jobs: int | None = None,
    reading: Overrides | None = None,
    task: str | None = None,
) -> pd.DataFrame:
    """Benchmark range-query algorithms, and return one row for each algorithm and epsilon.

    `source` is an example's name, a path, a DataFrame or Series of records, or an array of
    counts. The options are those of `dpcomp run`, as text or as values: `bounds=(0, 100)`,
    `domain=(64, 64)`. The result's `attrs["notes"]` says what was dropped, clamped or declined.

    Raises `InputError` for data or options that cannot be used.
    """
    options = Options.parse(
        columns=columns,
        weight=weight,
        bounds=bounds,
        domain=domain,
        scale=scale,
        algorithms=algorithms,
        epsilons=epsilons,
        trials=trials,
        seed=seed,
    )
    processes = parse_jobs(jobs)
    job = plan_counts(
        task, open_source(source, reading), options, open_workload(workload), resolve_local
    )
    return _results(job, processes)


def recommend(
    source: Source,
    *,
    max_error: float | str | None = None,
    epsilon: float | None = None,
    public_count: bool = False,
    columns: str | Sequence[str] | None = None,
    weight: str | None = None,
    bounds: str | Sequence[Any] | None = None,
    domain: str | int | Sequence[int] | None = None,
    scale: int | None = None,
    workload: str | os.PathLike[str] | pd.DataFrame | None = None,
    algorithms: str | Iterable[str] | None = None,
    epsilons: Numbers | None = None,
    trials: int | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    reading: Overrides | None = None,
) -> pd.DataFrame:
    """Find the smallest epsilon, and the algorithm, that meet `max_error` in 95% of releases.

    `max_error` limits the root mean square over the workload's queries. The worst query is further
    off, by `worst_query_p95`. Give a number of records, or a share of them as text: `"1%"`. With
    `epsilon` in its place, find the best algorithm there. The other options are those of
    `dpcomp recommend`.

    Returns one row. Its `attrs` hold the `notes`, and the `candidates` that were measured last.

    Raises `InputError` for data or options that cannot be used.
    """
    given = {name: value for name, value in locals().items() if name in Options.parsers()}
    question = Question.parse(max_error, epsilon, given.pop("epsilons"), public_count)
    options, processes = Options.parse(**given), parse_jobs(jobs)
    job, _ = plan_advice(
        open_source(source, reading), options, question, open_workload(workload), resolve_local
    )
    answer = advise(job, Runner(processes))
    more = {key: answer.pop(key) for key in ("notes", "candidates")}
    frame = pd.DataFrame([answer])
    frame.attrs.update(more)
    return frame


def classify(
    source: Source,
    *,
    target: str | None = None,
    ignore: Names | None = None,
    features: Names | None = None,
    taxonomy: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    schemes: Names | None = None,
    publisher: Names | None = None,
    specializations: Wholes | None = None,
    learner: Names | None = None,
    code: Names | None = None,
    width: Wholes | None = None,
    zeros: Numbers | None = None,
    decoding: Names | None = None,
    classes: Wholes | None = None,
    attributes: Wholes | None = None,
    size: Wholes | None = None,
    epsilons: Numbers = EPSILONS,
    folds: int | None = None,
    split: str | None = None,
    trials: int = TRIALS,
    seed: int = SEED,
    jobs: int | None = None,
    reading: Overrides | None = None,
) -> pd.DataFrame:
    """Compare private classification schemes, and return one row for each combination asked for.

    `source` is a labelled example's name, a path or a DataFrame. The options are those of
    `dpcomp classify`, and None takes its default. `taxonomy` is a JSON file or its content as a
    dict. The result's `attrs["notes"]` says which rows and columns were left out.

    Raises `InputError` for data or options that cannot be used.
    """
    given = {name: value for name, value in locals().items() if name in EnsembleOptions.parsers()}
    options = EnsembleOptions.parse(**given | {"taxonomy": open_taxonomy(taxonomy)})
    processes = parse_jobs(jobs)
    job = plan_ensembles(
        open_source(source, reading), options, table_example(source), resolve=resolve_local
    )
    return _results(job, processes)


def kde(
    source: Source,
    *,
    target: str | None = None,
    ignore: Names | None = None,
    features: Names | None = None,
    sites: Wholes | None = None,
    site_column: str | None = None,
    resampler: Names | None = None,
    kernel: Names | None = None,
    bandwidth: Numbers | None = None,
    learners: Names | None = None,
    test_share: float | None = None,
    split: str | None = None,
    trials: int = TRIALS,
    seed: int = SEED,
    jobs: int | None = None,
    reading: Overrides | None = None,
) -> pd.DataFrame:
    """Measure KDE resampling, and return one row for each combination asked for.

    The method has no differential privacy guarantee. `source` is a labelled example's name, a
    path or a DataFrame. The options are those of `dpcomp kde`, and None takes its default. The
    result's `attrs["notes"]` says which rows and columns were left out.

    Raises `InputError` for data or options that cannot be used.
    """
    given = {name: value for name, value in locals().items() if name in ResamplingOptions.parsers()}
    options, processes = ResamplingOptions.parse(**given), parse_jobs(jobs)
    job = plan_resampling(
        open_source(source, reading), options, table_example(source), resolve=resolve_local
    )
    return _results(job, processes)


def audit(
    algorithm: str | os.PathLike[str], *, epsilon: float = 1, effort: float = 1, seed: int = SEED
) -> pd.DataFrame:
    """Look for a privacy violation, and return one row with the `verdict` and its figures.

    `algorithm` is a built-in's name or a program's path. The result's `attrs["report"]` is the
    whole report, with the evidence. Finding no violation does not prove privacy.

    Raises `InputError` for an algorithm or options that cannot be used.
    """
    label = os.fspath(algorithm)
    report = run_audit(label, AuditOptions.parse(epsilon=epsilon, effort=effort, seed=seed))
    frame = pd.DataFrame([summary_of(label, report)])
    frame.attrs["report"] = report.to_json()
    return frame


def _results(job: RangeJob | LabelledJob, processes: int | None) -> pd.DataFrame:
    frame = pd.DataFrame(run_plan(job.plan, processes))
    frame.attrs["notes"] = job.notes
    return frame


def inspect(source: Source, *, reading: Overrides | None = None) -> pd.DataFrame:
    """Show how data is read, with one row for each column.

    The result's `attrs` hold the number of `rows`, the `notes` and the `reading`. Here and in the
    other functions, `reading` overrides it, as in `{"decimal": "comma", "missing": [-999]}`.
    """
    description = describe(open_source(source, reading))
    frame = pd.DataFrame(description.pop("columns"))
    frame.attrs.update(description)
    return frame
