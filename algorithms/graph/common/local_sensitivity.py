"""How far one edge can move a count on this graph, and on those near it."""

from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common import walks
from dpcomp.algorithms.graph.common.base import TRIANGLES, GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.graph import Graph, choose
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.noise import Floats, Ints

_MOST_PATHS = 5e9


@dataclass(frozen=True, kw_only=True)
class LocalAlgorithm(GraphAlgorithm):
    """One whose noise follows the local sensitivity."""

    problems = ("edge-triangles", "edge-stars")

    def declines(self, graph: Graph, question: Question) -> str | None:
        if question.statistic == TRIANGLES and _paths(graph) > _MOST_PATHS:
            return f"the squares of the degrees add up to over {_MOST_PATHS:,.0f}"
        return super().declines(graph, question)

    def seconds_preparing(self, graph: Graph) -> float:
        return super().seconds_preparing(graph) + 4e-9 * min(_paths(graph), _MOST_PATHS)


def _paths(graph: Graph) -> float:
    return float(graph.degrees @ graph.degrees)


@prepared
def local_sensitivities(graph: Graph, question: Question) -> Floats:
    """The greatest within t edges of the graph, from t = 0 until it is the global one for good."""
    distances = np.arange(2 * graph.nodes)
    by_degree = np.argsort(-graph.degrees, kind="stable")
    if question.statistic == TRIANGLES:
        return _of_triangles(graph, by_degree, distances).clip(max=graph.nodes - 2).astype(float)
    most, widest = np.zeros(len(distances)), graph.nodes - 2
    for larger, smaller in _leading_pairs(graph, by_degree):
        raised = np.minimum(larger + distances, widest)
        then = np.minimum(smaller + larger + distances - raised, widest)
        most = np.maximum(most, choose(raised, question.k - 1) + choose(then, question.k - 1))
    return most


def _of_triangles(graph: Graph, by_degree: Ints, distances: Ints) -> Ints:
    """The greatest a + (t + min(t, b)) // 2, over pairs with a common and b unshared neighbours."""
    unshared = walks.most_unshared(*graph.adjacency, by_degree)
    (common,) = np.nonzero(unshared >= 0)
    by_unshared = np.full(len(distances), -2 * len(distances))
    np.maximum.at(by_unshared, unshared[common], common)
    while_they_last = np.maximum.accumulate(by_unshared[::-1])[::-1] + distances
    after_that = (np.maximum.accumulate(2 * by_unshared + distances) + distances) // 2
    return np.asarray(np.maximum(while_they_last, after_that))


def _leading_pairs(graph: Graph, by_degree: Ints) -> set[tuple[int, int]]:
    """Degrees of two nodes, without any edge between them, which no other pair passes in both."""
    first, second = graph.degrees[by_degree[:2]].tolist()
    strangers = walks.best_strangers(*graph.adjacency, by_degree)
    leaders = np.flatnonzero((graph.degrees >= second) & (strangers >= 0))
    pairs = np.sort(graph.degrees[[leaders, strangers[leaders]]], axis=0)
    # Whether or not the two of highest degree are joined, they have at least this.
    best = {first - 1: second - 1} if second else {}
    for smaller, larger in np.unique(pairs, axis=1).T.tolist():
        best[larger] = max(smaller, best.get(larger, 0))
    return set(best.items())
