"""What is asked of a graph, and the contract of an algorithm that answers."""

import functools
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.graph.common.graph import Graph, choose
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Noise, Stream

DEGREES, TRIANGLES, STARS, EDGES = STATISTICS = ("degrees", "triangles", "stars", "edges")
EDGE, NODE = UNITS = ("edge", "node")
PROBLEMS = tuple(f"{unit}-{statistic}" for unit in UNITS for statistic in STATISTICS)


@dataclass(frozen=True)
class Question:
    """All of it is public."""

    statistic: str
    neighbours: str
    nodes: int
    """Their number under edge privacy, and an upper limit on that under node privacy."""
    k: int = 2
    """The edges of a star."""

    @property
    def problem(self) -> str:
        return f"{self.neighbours}-{self.statistic}"

    @property
    def size(self) -> int:
        """Of an answer: a count, or the number of nodes of each degree from 0."""
        return self.nodes if self.statistic == DEGREES else 1

    @property
    def sensitivity(self) -> float:
        """The most that an answer differs between any two neighbours, in L1."""
        n, stars_on_an_edge = self.nodes, float(choose(self.nodes - 2, self.k - 1))
        if self.neighbours == EDGE:
            most = {DEGREES: 4, EDGES: 1, TRIANGLES: n - 2, STARS: 2 * stars_on_an_edge}
        else:
            stars, triangles = float(choose(n - 1, self.k)), (n - 1) * (n - 2) / 2
            stars += (n - 1) * stars_on_an_edge
            most = {DEGREES: 2 * n - 1, EDGES: n - 1, TRIANGLES: triangles, STARS: stars}
        return max(1.0, float(most[self.statistic]))


@prepared
def answer(graph: Graph, question: Question) -> Floats:
    if question.statistic == DEGREES:
        return np.bincount(graph.degrees, minlength=question.size).astype(float)
    if question.statistic == STARS:
        return np.array([choose(graph.degrees, question.k).sum()])
    return np.array([len(graph.edges) if question.statistic == EDGES else graph.triangles], float)


@dataclass(frozen=True, kw_only=True)
class GraphAlgorithm(Algorithm):
    problems: ClassVar[tuple[str, ...]]
    """Those of `PROBLEMS` that it takes."""

    @abstractmethod
    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        """An answer for each stream of `noise`, with trials as the first axis."""

    def declines(self, graph: Graph, question: Question) -> str | None:
        if question.problem not in self.problems:
            return f"it does not give {question.statistic} under {question.neighbours} privacy"
        return None

    def seconds_preparing(self, graph: Graph) -> float:
        """What only the first trial on a graph spends."""
        return 5e-8 * len(graph.edges)

    @property
    def neighbours(self) -> Neighbours:
        units = {problem.partition("-")[0] for problem in self.problems}
        if len(units) > 1:
            return Neighbours.EDGE_OR_NODE
        return Neighbours.EDGE if EDGE in units else Neighbours.NODE

    @classmethod
    def warm_up(cls) -> None:
        _warm_up(cls)


@functools.cache
def _warm_up(cls: type[GraphAlgorithm]) -> None:
    graph = Graph.of(4, np.array([[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]))
    for problem in getattr(cls, "problems", ()):
        neighbours, statistic = problem.split("-")
        noise = Noise([Stream(np.random.default_rng(0))])
        cls().release(graph, Question(statistic, neighbours, 4), Budget(1), noise)
