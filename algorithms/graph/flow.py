from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.base import GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.bounds import powers_of_two, race_to_the_top
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise

MAX_EDGES = 500_000


@dataclass(frozen=True, kw_only=True)
class Flow(GraphAlgorithm):
    """Edges counted by a flow (Kasiviswanathan, Nissim, Raskhodnikova and Smith, TCC 2013).

    A node lets at most θ flow in and θ out, so it moves half the largest flow by at most θ. All of
    epsilon goes to R2T, which measures that for each power of two.
    """

    name = "flow"
    summary = "Counts as many edges as fit with a bound at each node, and chooses the bound."
    citation = "Kasiviswanathan, Nissim, Raskhodnikova and Smith, TCC 2013"
    problems = ("node-edges",)

    def declines(self, graph: Graph, question: Question) -> str | None:
        too_many = len(graph.edges) > MAX_EDGES and f"it takes at most {MAX_EDGES:,} edges"
        return super().declines(graph, question) or too_many or None

    def seconds_preparing(self, graph: Graph) -> float:
        return 1e-2 + 2e-5 * len(graph.edges)

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        bounds = powers_of_two(question.sensitivity)
        counts = np.concatenate([bounded_edges(graph, bound) for bound in bounds.tolist()])
        return race_to_the_top(counts, bounds.astype(float), budget.spend_rest("θ"), noise)


@prepared
def bounded_edges(graph: Graph, bound: int) -> Floats:
    if bound >= graph.degrees.max(initial=0):
        return np.array([len(graph.edges)], float)
    from scipy.sparse import csgraph, csr_array  # Other questions need not wait for it.

    n, (a, b) = graph.nodes, graph.edges.T
    source, sink, nodes = 2 * n, 2 * n + 1, np.arange(n)
    tails = np.concatenate([a, b, np.full(n, source), n + nodes]).astype(np.int32)
    heads = np.concatenate([n + b, n + a, nodes, np.full(n, sink)]).astype(np.int32)
    room = np.repeat(np.array([1, bound], np.int32), [2 * len(a), 2 * n])
    network = csr_array((room, (tails, heads)), shape=(sink + 1, sink + 1))
    return np.array([csgraph.maximum_flow(network, source, sink).flow_value / 2])
