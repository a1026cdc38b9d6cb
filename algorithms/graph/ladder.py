import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.base import Question, answer
from dpcomp.algorithms.graph.common.graph import Graph, choose
from dpcomp.algorithms.graph.common.local_sensitivity import LocalAlgorithm, local_sensitivities
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise

_MOST_RUNGS, _NEGLIGIBLE = 2**18, 25


@dataclass(frozen=True, kw_only=True)
class Ladder(LocalAlgorithm):
    """Ladder functions (Zhang, Cormode, Procopiuc, Srivastava and Xiao, SIGMOD 2015).

    All of epsilon goes to one exponential mechanism on whole numbers. Rung u lies beyond rung
    u - 1, and is as wide as the local sensitivity within u - 1 edges. So one edge moves any number
    by at most one rung. Those past a last rung share one more, up to public ends.
    """

    name = "ladder"
    summary = "Draws a count near the true one, in steps as wide as one edge can change it."
    citation = "Zhang, Cormode, Procopiuc, Srivastava and Xiao, SIGMOD 2015"

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        edges, scores = self.rungs(graph, question, budget.spend_rest("count"))
        return np.round([[stream.pick_point(edges, scores)] for stream in noise])

    def rungs(self, graph: Graph, question: Question, epsilon: float) -> tuple[Floats, Floats]:
        """The edges between them, from the lowest number up, and each one's score."""
        largest = question.nodes * float(choose(question.nodes, max(question.k, 2)))
        last = min(math.ceil(2 * (math.log(largest + 1) + _NEGLIGIBLE) / epsilon), _MOST_RUNGS)
        local = local_sensitivities(graph, question)
        reach = np.append(0, local.take(np.arange(last), mode="clip").cumsum()) + 0.5
        (count,), spare = answer(graph, question), last * question.sensitivity + 1.5
        edges = np.concatenate([[-spare], count - reach[::-1], count + reach, [largest + spare]])
        return edges, -epsilon / 2 * np.abs(np.arange(-last - 1, last + 2))
