import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.graph.common import walks
from dpcomp.algorithms.graph.common.base import DEGREES, GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.bounds import powers_of_two, race_to_the_top
from dpcomp.algorithms.graph.common.graph import Graph, choose
from dpcomp.algorithms.graph.common.running import rising
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise, Stream


@dataclass(frozen=True, kw_only=True)
class EdgeAddition(GraphAlgorithm):
    """Degrees bounded by adding edges in a fixed order (Day, Li and Lyu, SIGMOD 2016).

    A further node gets at most θ edges, and raises other bounded degrees by at most as many in all.
    So it moves their running counts by θ + 1. A share of epsilon chooses θ, by the generalised
    exponential mechanism (Raskhodnikova and Smith, FOCS 2016), and the rest measures those counts.
    For stars, all of epsilon goes to R2T on the stars of the bounded degrees.
    """

    name = "edge-addition"
    summary = "Keeps edges while both ends have room, and guesses the degrees above that bound."
    citation = "Day, Li and Lyu, SIGMOD 2016"
    problems = ("node-degrees", "node-stars")

    rho: float = parameter(0.5, "the share of epsilon that chooses the bound", low=0.01, high=0.99)

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        bounds, k = powers_of_two(question.nodes - 1), question.k
        counts = bounded_histograms(graph, question.nodes)
        if question.statistic != DEGREES:
            stars = np.array([each @ choose(np.arange(len(each)), k) for each in counts])
            return race_to_the_top(
                stars, star_sensitivity(bounds, k), budget.spend_rest("θ"), noise
            )
        choosing = budget.spend("bound", self.rho * budget.epsilon)
        measuring = budget.spend_rest("counts")
        scores = _scores(
            np.array([each[-1] for each in counts]), (bounds + 1).astype(float), choosing, measuring
        )

        def trial(stream: Stream) -> Floats:
            chosen = counts[stream.pick_best(scores, choosing)]
            noisy = stream.measure(chosen.cumsum(), len(chosen) / measuring)
            return _with_tail(np.diff(rising(noisy, question.nodes), prepend=0), question.size)

        return np.stack([*map(trial, noise)])

    def seconds_preparing(self, graph: Graph) -> float:
        return 2e-7 * len(graph.edges)


@prepared
def bounded_histograms(graph: Graph, most_nodes: int) -> tuple[Floats, ...]:
    """For each bound θ, the number of nodes of each bounded degree from 0 to θ."""
    return tuple(
        np.bincount(walks.bounded_degrees(graph.edges, graph.nodes, x), minlength=x + 1).astype(
            float
        )
        for x in powers_of_two(most_nodes - 1).tolist()
    )


def star_sensitivity(bounds: np.ndarray, k: int) -> Floats:
    """The further node's own stars, and those of θ further edges at other nodes."""
    return np.asarray(choose(bounds, k) + bounds * choose(bounds - 1, k - 1)).clip(min=1)


def _scores(piles: Floats, sensitivities: Floats, choosing: float, measuring: float) -> Floats:
    """Each bound's harm against its best rival's, in units that one node moves by at most one."""
    harms = piles + sensitivities * (2 / measuring + 2 * math.log(len(piles)) / choosing)
    gaps = (harms - harms[:, np.newaxis]) / (sensitivities + sensitivities[:, np.newaxis])
    return np.asarray(gaps.min(axis=1))


def _with_tail(counts: Floats, size: int) -> Floats:
    """The pile at the bound thins out in a straight line, from the height of the counts below."""
    bound, pile = len(counts) - 1, counts[-1]
    height = max(counts[bound // 2 : bound].mean(), 1e-9)
    slope = np.arange(min(math.ceil(2 * pile / height) + 1, max(size - bound, 1)), 0, -1)
    whole = np.zeros(max(size, bound + 1))
    whole[:bound], whole[bound : bound + len(slope)] = counts[:-1], pile * slope / slope.sum()
    whole[size - 1] += whole[size:].sum()
    return whole[:size]
