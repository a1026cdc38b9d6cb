from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.base import GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.graph.common.running import rising
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class SortedSequence(GraphAlgorithm):
    """The noisy sorted degrees (Hay, Li, Miklau and Jensen, ICDM 2009).

    All of epsilon goes to the degrees in rising order. An edge raises two of them by one, wherever
    they then stand. Making them rise again is post-processing.
    """

    name = "sorted-sequence"
    summary = "Adds noise to the sorted list of degrees, and evens it out until it rises again."
    citation = "Hay, Li, Miklau and Jensen, ICDM 2009"
    problems = ("edge-degrees",)

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        noisy = noise.measure(np.sort(graph.degrees), 2 / budget.spend_rest("degrees"))
        degrees = (rising(each, question.nodes - 1).round().astype(np.int64) for each in noisy)
        return np.array([np.bincount(each, minlength=question.size) for each in degrees], float)
