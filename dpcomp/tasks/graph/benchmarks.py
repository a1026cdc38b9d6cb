"""The standard benchmarks: one for each problem on which algorithms compete."""

from dpcomp.algorithms.graph.common.base import DEGREES, PROBLEMS
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, Contest

_GRAPHS = {"Nearby cities": "nearby-cities", "A generated social network": "social-network"}
_EPSILONS = {"edge": (0.1, 1.0), "node": (1.0, 4.0)}


def _benchmark(problem: str) -> Benchmark:
    unit, statistic = problem.split("-")
    options = {"statistic": statistic, "neighbours": unit}
    cases = [
        BenchmarkCase(f"{title}: {problem}", f"ε = {epsilon:g}", "graph", source, options, epsilon)
        for title, source in _GRAPHS.items()
        for epsilon in _EPSILONS[unit]
    ]
    return Benchmark(
        f"graph-{problem}-v1",
        f"Graphs: {statistic}, for each {unit}",
        "graph",
        cases,
        trials=25 if statistic == DEGREES else 200,
        error_words="The KS distance" if statistic == DEGREES else "The median relative error",
        problem=problem,
        unit=unit,
    )


# For edges under edge privacy, Laplace noise of scale 1/ε leaves nothing to win.
CONTEST = Contest([_benchmark(problem) for problem in PROBLEMS if problem != "edge-edges"])
