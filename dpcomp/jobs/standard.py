"""The standard benchmarks, on which algorithms are ranked.

A name stands for its cases for good. To change any, add a benchmark with the next version.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from dpcomp.bench.task import Problem
from dpcomp.bundled import examples
from dpcomp.bundled.labelled import table_examples
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges
from dpcomp.jobs.tasks import LABELLED

TRIALS, SEED = 25, 0

# Records and epsilon: a signal of 100, of 10,000 and of a million.
_SIGNALS = ((1_000, 0.1), (10_000, 1.0), (10_000_000, 0.1))
_LINES = {
    "flight-delays": "1024",
    "flight-departures": "256",
    "flight-distances": "256",
    "adult-capital-gain": "512",
}
_GRIDS = {
    "world-cities": "64x64",
    "adult-age-hours": "32x32",
    "us-airports": "32x32",
    "flight-delay-pairs": "32x32",
}
_CLASSIFIED = {"segment": {}, "adult-relationship": {"size": 5_000}, "p2": {"size": 5_000}}
_RESAMPLED = ("iris", "breast-cancer", "ionosphere")


@dataclass(frozen=True)
class Case:
    """One problem at one epsilon. `source` and `options` ask a command for the same."""

    title: str
    problem: Problem
    epsilon: float | None
    source: str
    options: Mapping[str, int | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    task: str
    _make_cases: Callable[[], Iterator[Case]]
    dimensions: int | None = None

    @functools.cached_property
    def cases(self) -> list[Case]:
        return list(self._make_cases())


def _range_cases(domains: Mapping[str, str]) -> Iterator[Case]:
    for source, domain in domains.items():
        for scale, epsilon in _SIGNALS:
            options: dict[str, int | str] = {"domain": domain, "scale": scale}
            asked = Options.parse(algorithms="identity", **options)
            problem = plan_ranges(examples()[source].histogram(), asked).plan.problem
            title = f"{source}, {domain.replace('x', ' × ')} cells, {scale:,} records"
            yield Case(f"{title}, ε = {epsilon:g}", problem, epsilon, source, options)


def _classification_cases() -> Iterator[Case]:
    for source, options in _CLASSIFIED.items():
        problem = _labelled_problem("ensembles", source, options)
        size = f", {options['size']:,} records" if options else ""
        for epsilon in (0.1, 1.0, 10.0):
            yield Case(f"{source}{size}, ε = {epsilon:g}", problem, epsilon, source, options)


def _resampling_cases() -> Iterator[Case]:
    for source in _RESAMPLED:
        for sites in (2, 6):
            options: dict[str, int | str] = {"sites": sites, "learners": "knn"}
            problem = _labelled_problem("resampling", source, options)
            yield Case(f"{source}, {sites} sites", problem, None, source, options)


def _labelled_problem(task_name: str, source: str, options: Mapping[str, int | str]) -> Problem:
    task, example = LABELLED[task_name], table_examples()[source]
    plan = task.plan(example.table(), task.options.parse(**options), example).plan
    (conditions,) = plan.conditions
    return plan.problem.under(conditions)


BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (
        Benchmark("ranges-1d-v1", "Range queries, 1D", "ranges", lambda: _range_cases(_LINES), 1),
        Benchmark("ranges-2d-v1", "Range queries, 2D", "ranges", lambda: _range_cases(_GRIDS), 2),
        Benchmark("ensembles-v1", "Private classification", "ensembles", _classification_cases),
        Benchmark("resampling-v1", "Distributed resampling", "resampling", _resampling_cases),
    )
}


def benchmarks_of(task: str) -> list[Benchmark]:
    return [benchmark for benchmark in BENCHMARKS.values() if benchmark.task == task]
