from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms.graph.common.base import GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.bounds import powers_of_two, race_to_the_top
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise

MAX_TRIANGLES = 50_000


@dataclass(frozen=True, kw_only=True)
class LinearProgram(GraphAlgorithm):
    """Triangles counted by a linear program (Kasiviswanathan et al., TCC 2013).

    Triangles get weights from 0 to 1, with at most θ at each node. Those of a further node weigh at
    most θ, so it moves the largest sum by no more. All of epsilon goes to R2T, which measures that
    for each power of two.
    """

    name = "linear-program"
    summary = "Counts as many triangles as fit with a bound at each node, and chooses the bound."
    citation = "Kasiviswanathan, Nissim, Raskhodnikova and Smith, TCC 2013"
    problems = ("node-triangles",)

    def declines(self, graph: Graph, question: Question) -> str | None:
        if (reason := super().declines(graph, question)) or graph.triangles <= MAX_TRIANGLES:
            return reason
        return f"it takes at most {MAX_TRIANGLES:,} triangles"

    def seconds_preparing(self, graph: Graph) -> float:
        return 0.05 + 2e-4 * graph.triangles

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        bounds = tuple(powers_of_two(question.sensitivity).tolist())
        counts = bounded_triangles(graph, bounds)
        return race_to_the_top(counts, np.array(bounds, float), budget.spend_rest("θ"), noise)


@prepared
def bounded_triangles(graph: Graph, bounds: tuple[int, ...]) -> Floats:
    from scipy.optimize import linprog  # Other questions need not wait for it.
    from scipy.sparse import csr_array

    corners, counts = graph.listed_triangles().ravel(), np.full(len(bounds), graph.triangles * 1.0)
    places = corners, np.arange(len(corners)) // 3
    holds = csr_array((np.ones(len(corners)), places), shape=(graph.nodes, graph.triangles))
    loads = np.bincount(corners, minlength=graph.nodes)
    for place, bound in enumerate(bounds):
        if (full := np.flatnonzero(loads > bound)).size:
            limits, gains = np.full(len(full), bound), -np.ones(graph.triangles)
            rows: Any = holds[full]
            solved = linprog(gains, rows, limits, bounds=(0, 1), method="highs-ipm")
            assert solved.success and solved.fun is not None, solved.message
            counts[place] = -solved.fun
    return counts
