"""The small graphs on which an algorithm is audited."""

import itertools

import numpy as np

from dpcomp.algorithms.graph.common.base import PROBLEMS
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.bench.audit.by_neighbours import audit_by_neighbours
from dpcomp.tasks.graph.problem import GraphProblem

_GRAPHS = {
    # One edge between the two makes as many triangles and stars as any edge can.
    "two nodes that are joined to six others": Graph.of(
        8, np.array([*itertools.product((0, 1), range(2, 8))])
    ),
    # Here a further node adds as much as any bound on the degrees allows.
    "four separate edges": Graph.of(8, np.arange(8)),
    "eight nodes that are all joined": Graph.of(
        8, np.array([*itertools.combinations(range(8), 2)])
    ),
}


def small_problem(graph: Graph, problem: str) -> GraphProblem:
    protects, statistic = problem.split("-")
    return GraphProblem(graph, statistic, 2, graph.nodes + 1, protects)


STAGES = audit_by_neighbours(
    {
        f"{problem} of {title}": small_problem(graph, problem)
        for problem in PROBLEMS
        for title, graph in _GRAPHS.items()
    }
)
