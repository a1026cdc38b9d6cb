"""The standard benchmarks, on which algorithms are ranked.

A name stands for its cases for good. To change any, add a benchmark with the next version.
"""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from dpcomp.bench.task import Problem
from dpcomp.bundled import examples
from dpcomp.bundled.labelled import table_examples
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges

SEED = 0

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
_CLASSIFIED = {"segment": 2_310, "adult-relationship": 5_000, "p2": 5_000}
_RESAMPLED = ("iris", "breast-cancer", "ionosphere")


@dataclass(frozen=True)
class Case:
    """One problem at one epsilon. `source` and `options` ask the task's command for the same."""

    data: str
    level: str
    """Each of a benchmark's `data` comes at every `level`."""
    task: str
    source: str
    options: Mapping[str, int | str]
    epsilon: float | None

    @property
    def title(self) -> str:
        return f"{self.data}, {self.level}"

    @property
    def problem(self) -> Problem:
        return _problem(self.task, self.source, **self.options)


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    task: str
    cases: Sequence[Case]
    dimensions: int | None = None
    trials: int = 25

    @property
    def data(self) -> list[str]:
        return list(dict.fromkeys(case.data for case in self.cases))

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(case.level for case in self.cases))


@functools.cache
def _problem(task_name: str, source: str, **options: int | str) -> Problem:
    if task_name != "ranges":
        from dpcomp.jobs.tasks import LABELLED  # Slow to load.

        task, example = LABELLED[task_name], table_examples()[source]
        plan = task.plan(example.table(), task.options.parse(**options), example).plan
    else:
        asked = Options.parse(algorithms="identity", **options)
        plan = plan_ranges(examples()[source].histogram(), asked).plan
    (conditions,) = plan.conditions
    return plan.problem.under(conditions)


def _range_cases(domains: Mapping[str, str]) -> list[Case]:
    return [
        Case(
            f"{source}, {domain.replace('x', ' × ')} cells",
            f"{scale:,} records, ε = {epsilon:g}",
            "ranges",
            source,
            {"domain": domain, "scale": scale},
            epsilon,
        )
        for source, domain in domains.items()
        for scale, epsilon in _SIGNALS
    ]


_CLASSIFICATION_CASES = [
    Case(
        f"{source}, {size:,} records",
        f"ε = {epsilon:g}",
        "ensembles",
        source,
        {"size": size},
        epsilon,
    )
    for source, size in _CLASSIFIED.items()
    # At a much larger epsilon, the audit could not expose a program that adds no noise.
    for epsilon in (0.1, 0.5, 2.0)
]
_RESAMPLING_CASES = [
    Case(source, f"{sites} sites", "resampling", source, {"sites": sites, "learners": "knn"}, None)
    for source in _RESAMPLED
    for sites in (2, 6)
]

# Range queries get 50 trials: five share a sample, and five samples would separate few entries.
BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (
        Benchmark("ranges-1d-v1", "Range queries, 1D", "ranges", _range_cases(_LINES), 1, 50),
        Benchmark("ranges-2d-v1", "Range queries, 2D", "ranges", _range_cases(_GRIDS), 2, 50),
        Benchmark("ensembles-v1", "Private classification", "ensembles", _CLASSIFICATION_CASES),
        Benchmark("resampling-v1", "Distributed resampling", "resampling", _RESAMPLING_CASES),
    )
}


def benchmarks_of(task: str, dimensions: Collection[int] = (1, 2)) -> list[Benchmark]:
    return [
        benchmark
        for benchmark in BENCHMARKS.values()
        if benchmark.task == task and benchmark.dimensions in (None, *dimensions)
    ]
