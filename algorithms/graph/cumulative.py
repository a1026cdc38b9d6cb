from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.base import GraphAlgorithm, Question, answer
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.graph.common.running import rising
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Cumulative(GraphAlgorithm):
    """Noisy running counts of the degrees, as in DPGraph (Xia et al., SIGMOD 2021).

    All of epsilon goes to the number of nodes up to each degree. An edge raises two degrees by one,
    and each lowers one of those numbers by one. Making them rise is post-processing.
    """

    name = "cumulative"
    summary = "Adds noise to the number of nodes up to each degree, and makes those numbers rise."
    citation = "Xia, Chang, Knopf, He, Tao and He, SIGMOD 2021"
    problems = ("edge-degrees",)

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        noisy = noise.measure(answer(graph, question).cumsum(), 2 / budget.spend_rest("counts"))
        return np.diff([rising(each, question.nodes) for each in noisy], prepend=0)
