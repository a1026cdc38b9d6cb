from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.graph.common.base import Question, answer
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.algorithms.graph.common.local_sensitivity import LocalAlgorithm, local_sensitivities
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Smooth(LocalAlgorithm):
    """Smooth sensitivity (Nissim, Raskhodnikova and Smith, STOC 2007).

    All of epsilon goes to the count. S is at least what one edge moves it by, and differs between
    neighbours by a factor of at most e^(ε/6). Cauchy noise of scale 6S/ε hides both changes.
    """

    name = "smooth"
    summary = "Adds Cauchy noise, scaled to what one edge can change on graphs near this one."
    citation = "Nissim, Raskhodnikova and Smith, STOC 2007"

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        rate, local = budget.spend_rest("count") / 6, local_sensitivities(graph, question)
        # A floor is smooth too, and keeps the scale from rounding to nothing.
        smooth = max((local * np.exp(-rate * np.arange(len(local)))).max(), 1e-3)
        count = answer(graph, question)
        return np.stack([stream.measure_cauchy(count, smooth / rate) for stream in noise])
