"""A small problem, and contestants whose behaviour is known."""

import numpy as np

from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.local import run_plan
from dpcomp.bench.plan import Plan
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.ranges.problem import RangeProblem

COUNTS = (30, 0, 5, 120, 44, 0, 1, 800)


def problem(counts=COUNTS, workload="prefix", scale=None):
    counts = np.array(counts)
    return RangeProblem(counts, standard_workload(workload, counts.shape), scale)


def run(algorithms, on=None, epsilons=(1.0,), trials=10, jobs=1):
    """Rows for algorithms that need not be installed."""
    labelled = {algorithm.name: algorithm for algorithm in algorithms}
    return run_plan(Plan(on or problem(), labelled, {}, epsilons, trials, seed=0), jobs)


def untimed(rows):
    return [{key: row[key] for key in row if key != "cpu_seconds"} for row in rows]


def contestant(name, body, guarantee=Guarantee.PURE_DP):
    """An algorithm that gives `body(estimates, x, workload, epsilon)` for Identity's estimates."""

    def release(self, x, workload, budget, noise):
        return body(Identity().release(x, workload, budget, noise), x, workload, budget.epsilon)

    return type("Stub", (Identity,), {"name": name, "guarantee": guarantee, "release": release})()
