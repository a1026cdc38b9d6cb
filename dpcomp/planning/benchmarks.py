"""Benchmarks, on which algorithms are ranked.

A name stands for its cases for good. To change any, add a benchmark with the next version.
"""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.plan import Plan
from dpcomp.bench.task import Problem, get_task, installed_tasks
from dpcomp.bundled import examples
from dpcomp.bundled.table_examples import table_examples
from dpcomp.errors import InputError
from dpcomp.planning.planner import options_of, plan_run
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.targets import USUAL_DELTA, Target


@dataclass(frozen=True)
class BenchmarkCase:
    """One problem at one epsilon. `source` and `options` ask the task's command for the same."""

    data: str
    level: str
    """Each of a benchmark's `data` comes at every `level`."""
    task: str
    source: str
    options: Mapping[str, int | str]
    epsilon: float | None
    is_hidden: bool = False
    """Only the close of a contest uses it."""

    @property
    def title(self) -> str:
        return f"{self.data}, {self.level}"

    @property
    def plan(self) -> Plan:
        """Its problem and conditions. The algorithms and epsilons are the command's defaults."""
        return self.planned()[0]

    @property
    def problem(self) -> Problem:
        return self.planned()[1]

    def planned(self) -> tuple[Plan, Problem]:
        path = Path(self.source)
        edited = path.stat().st_mtime if path.is_absolute() and path.exists() else 0
        return _planned(self.task, self.source, edited, **self.options)


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    task: str
    cases: Sequence[BenchmarkCase]
    dimensions: int | None = None
    trials: int = 25
    remark: str = ""
    error_words: str = "The error"
    delta: float = 0.0
    """With it, the weaker guarantees are ranked too. They all run at `USUAL_DELTA`."""
    trials_of: str = ""
    """Another benchmark whose very trials it ranks."""
    problem: str = ""
    """With it, only the algorithms that have this among their `problems` enter."""
    unit: str = "row"
    score: str = ""
    """One of its set's `scores`, in place of that which the task ranks by."""

    def is_for(self, kinds: Collection[int | str]) -> bool:
        """`kinds` are an algorithm's dimensions and problems."""
        return all(each in kinds for each in (self.dimensions, self.problem) if each)

    def objection(self, kinds: Collection[int | str], guarantee: Guarantee) -> str | None:
        """Why an algorithm with these cannot enter."""
        if not self.is_for(kinds):
            return "it does not take this kind of problem"
        if get_task(self.task).guarantee is Guarantee.NONE or self.target.admits(guarantee):
            return None
        return f"it gives {guarantee.value}, which this benchmark does not take"

    @property
    def target(self) -> Target:
        return Target(self.delta)

    def with_delta(self) -> Self:
        stem, _, version = self.name.rpartition("-")
        name, title = f"{stem}-delta-{version}", f"{self.title}, with δ"
        return replace(self, name=name, title=title, delta=USUAL_DELTA, trials_of=self.name)

    @property
    def data(self) -> list[str]:
        return list(dict.fromkeys(case.data for case in self.cases))

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(case.level for case in self.cases))


@dataclass(frozen=True)
class BenchmarkSet:
    """A task's leaderboards. They rank its score, or 1 minus that if higher is better."""

    benchmarks: Sequence[Benchmark]
    _: KW_ONLY
    family: str = ""
    """The kind of algorithm that is ranked, if it is only a part of the task's algorithms."""
    as_entered: Callable[[Any], Algorithm] = lambda algorithm: algorithm
    """The whole algorithm around such a part."""
    entered_label: str = "{}"
    """The same for labels."""
    choosing: Callable[[str], Mapping[str, str]] = lambda label: {"algorithms": label}
    """The options of the task's command that run one contestant."""
    variants: Sequence[str] = ()
    """Built-ins that also enter with other parameters."""
    scores: Mapping[str, str] = field(default_factory=dict)
    """Further errors that a benchmark may rank by, each with its words."""


@functools.lru_cache(maxsize=256)
def _planned(
    task_name: str, source: str, edited: float, **options: int | str
) -> tuple[Plan, Problem]:
    # Not by `open_source`, for which a file of an example's name comes first.
    table, counts, task = table_examples().get(source), examples().get(source), get_task(task_name)
    data = table.table() if table else counts.histogram() if counts else open_source(source)
    plan = plan_run(task, options_of(task).parse_local(**options), RunContext(data, table)).plan
    return plan, posed(plan)


def posed(plan: Plan) -> Problem:
    if len(plan.conditions) > 1:
        raise InputError(f"A case needs one value of {', '.join(plan.condition_names)}.")
    return plan.problem.under(plan.conditions[0])


def benchmark_sets() -> dict[str, BenchmarkSet]:
    """By task."""
    return {
        name: part for name, task in installed_tasks().items() if (part := task.part("benchmarks"))
    }


def all_benchmarks() -> dict[str, Benchmark]:
    return {each.name: each for own in benchmark_sets().values() for each in own.benchmarks}


def benchmarks_of(task: str, kinds: Collection[int | str] = (1, 2)) -> list[Benchmark]:
    """Those that have trials of their own."""
    return [each for each in leaderboard_benchmarks(task, kinds) if not each.trials_of]


def leaderboard_benchmarks(task: str, kinds: Collection[int | str]) -> list[Benchmark]:
    own: BenchmarkSet = get_task(task).part("benchmarks") or BenchmarkSet(())
    return [each for each in own.benchmarks if each.is_for(kinds)]
