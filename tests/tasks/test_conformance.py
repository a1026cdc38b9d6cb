"""What every algorithm of every task must do. A new one, or a new task, needs no change here.

Each meets the smallest case of each of its task's benchmarks, and may decline none of them.
"""

import dataclasses
import itertools
import math
import re

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.setting import Setting
from dpcomp.bench.task import installed_tasks
from dpcomp.planning.benchmarks import benchmark_sets
from dpcomp.planning.contestants import benchmarks_for
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee

FAMILIES = {
    (task, each) for task, x in benchmark_sets().items() for each in (task, x.family or task)
}
KINDS = [
    pytest.param(task, kind, id=f"{family}-{name}")
    for task, family in sorted(FAMILIES)
    for name, kind in registry.installed(family).items()
]
CALLS = itertools.count()


def settings_of(task, kind):
    is_whole = kind in registry.installed(task).values()
    algorithm = kind() if is_whole else benchmark_sets()[task].as_entered(kind())
    benchmarks = benchmarks_for(task, algorithm)
    assert benchmarks
    for benchmark in benchmarks:
        case = min(benchmark.cases, key=lambda each: len(each.problem.to_bytes()))
        assert case.problem.declined_by(algorithm) is None
        yield Setting(case.plan.problem, algorithm, case.epsilon, 0, *case.plan.conditions)


def scores_of(setting, sample=0, runs=1):
    scores = dict(setting.run_batch(sample, runs))
    del scores["cpu_seconds"]
    assert {len(values) for values in scores.values()} == {runs}
    return {name: values.tolist() for name, values in scores.items()}


def check_trials(setting):
    problem, task = setting.problem, setting.problem.task
    stored, first = problem.to_bytes(), scores_of(setting, runs=task.runs_per_sample)
    assert np.isfinite(first[task.ranked_by]).all()
    assert 0 < setting.seconds_per_trial < math.inf
    assert type(problem).from_bytes(problem.to_bytes()).key == problem.key
    on_a_worker = dataclasses.replace(setting, problem=type(problem).from_bytes(stored))
    assert scores_of(on_a_worker) == {name: values[:1] for name, values in first.items()}
    assert scores_of(setting, sample=1, runs=task.runs_per_sample) != first


def check_spending(setting, monkeypatch):
    budgets, make = [], Budget.__init__
    monkeypatch.setattr(Budget, "__init__", lambda x, given: budgets.append(x) or make(x, given))
    setting.run_batch(0, 1)
    if setting.problem.task.guarantee is Guarantee.NONE:
        assert (budgets, setting.algorithm.guarantee) == ([], Guarantee.NONE)
    else:
        total = getattr(setting.allowance, "rho", setting.epsilon)
        assert budgets[0].total == total
        assert math.fsum(budgets[0].stages.values()) == pytest.approx(total, rel=1e-12)


def test_every_task_is_covered():
    assert {task for task, _ in FAMILIES} == installed_tasks().keys()


@pytest.mark.parametrize(("task", "kind"), KINDS)
def test_describes_itself(task, kind):
    assert re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", kind.name)
    assert re.fullmatch(r"[A-Z].+\.", kind.summary)
    assert re.search(r"\b(19|20)\d\d\b", kind.citation)
    # A dataclass with no docstring is given its signature as one.
    assert kind.__doc__
    assert not kind.__doc__.startswith(f"{kind.__name__}(")
    assert all(field.metadata["meaning"] for field in dataclasses.fields(kind) if field.metadata)
    # A graph's neighbours go with the problem, so no program declares them.
    assert kind().neighbours in installed_tasks()[task].neighbours or kind.problems


@pytest.mark.slow
@pytest.mark.parametrize(("task", "kind"), KINDS)
def test_trials_repeat_anywhere_and_spend_exactly_epsilon(task, kind, monkeypatch):
    for setting in settings_of(task, kind):
        check_trials(setting)
        with monkeypatch.context() as patch:
            check_spending(setting, patch)


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("declines", lambda self, workload: "it would rather not"),
        ("release", lambda self, x, workload, budget, noise: noise.measure(x, 1)),
        (
            "release",
            lambda self, x, workload, budget, noise: (
                noise.measure(x, 1 / budget.spend_rest("all")) + next(CALLS)
            ),
        ),
    ],
    ids=["declines", "spends nothing", "keeps state"],
)
def test_the_suite_catches_a_faulty_algorithm(method, fault, monkeypatch):
    monkeypatch.setattr(Identity, method, fault)
    with pytest.raises(AssertionError):
        test_trials_repeat_anywhere_and_spend_exactly_epsilon("ranges", Identity, monkeypatch)
