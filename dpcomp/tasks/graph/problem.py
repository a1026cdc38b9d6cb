"""The graph task: a graph, a question about it, and the error of an answer."""

import dataclasses
import functools
import io
import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.graph.common.base import DEGREES, EDGE, GraphAlgorithm, Question, answer
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.bench.statistics import as_median
from dpcomp.bench.task import (
    Conditions,
    Figures,
    Problem,
    Scores,
    ScoreWords,
    Task,
    content_key,
)
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Allowance
from dpcomp.privacy.noise import Floats, Noise

ERROR = "error"
_OF_DEGREES = ScoreWords(
    "KS distance",
    "KS distance from the true degrees",
    meaning="The Kolmogorov-Smirnov (KS) distance is the most that the share of nodes up to some "
    "degree is off by. It is from 0 to 1.",
    is_logarithmic=True,
)
_OF_COUNTS = ScoreWords(
    "relative error",
    "Median error, as a share of the count",
    meaning="The relative error is the error over the true count, or over 1 if that is 0. At 1, "
    "answering 0 would do as well.",
    is_logarithmic=True,
    average="median",
)


def with_words_for(statistic: str, task: Task) -> Task:
    return replace(task, score=_OF_DEGREES if statistic == DEGREES else _OF_COUNTS)


@dataclass(frozen=True, eq=False)
class GraphProblem(Problem):
    task_name = "graph"

    graph: Graph
    statistic: str
    k: int
    max_nodes: int
    protects: str = EDGE

    @functools.cached_property
    def question(self) -> Question:
        nodes = self.graph.nodes if self.protects == EDGE else self.max_nodes
        return Question(self.statistic, self.protects, nodes, self.k)

    @functools.cached_property
    def key(self) -> str:
        # Both units share the stored problem, so it must tell their limits apart.
        return content_key(self.graph.key, dataclasses.astuple(self.question), self.max_nodes)

    @property
    def noise_key(self) -> str:
        return content_key(self.graph.key, dataclasses.astuple(self.question))

    @property
    def samples(self) -> int:
        return 1

    @functools.cached_property
    def task(self) -> Task:
        return with_words_for(self.statistic, super().task)

    @property
    def kind(self) -> str:
        return self.question.problem

    def under(self, conditions: Conditions) -> Self:
        return replace(self, protects=str(conditions.get("neighbours", self.protects)))

    def to_bytes(self) -> bytes:
        facts = json.dumps(
            [self.graph.nodes, self.statistic, self.k, self.max_nodes, self.protects]
        )
        np.savez(stored := io.BytesIO(), facts=facts.encode(), edges=self.graph.edges.astype("<i4"))
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = np.load(io.BytesIO(stored), allow_pickle=False)
        nodes, *asked = json.loads(arrays["facts"].item())
        return cls(Graph(nodes, arrays["edges"].astype(np.int64)), *asked)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        return _for_graphs(algorithm).declines(self.graph, self.question)

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        preparing = _for_graphs(algorithm).seconds_preparing(self.graph) / 100
        return preparing + self.seconds_per_further_trial(algorithm)

    def seconds_per_further_trial(self, algorithm: Algorithm) -> float:
        return 5e-5 + 6e-8 * self.question.size

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        return [*_for_graphs(algorithm).release(self.graph, self.question, Budget(epsilon), noise)]

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        parts = noise.in_parts(self.question.size)
        runs = [self._errors(x) for part in parts for x in self.outputs(algorithm, epsilon, part)]
        return {name: np.array([run[name] for run in runs]) for name in runs[0]}

    def _errors(self, released: Floats) -> dict[str, float]:
        truth = answer(self.graph, self.question)
        if self.statistic != DEGREES:
            error = abs(released[0] - truth[0])
            return {ERROR: error / max(truth[0], 1), "absolute": error, "truth": truth[0]}
        distance = np.abs(self.shares_up_to(released) - self.shares_up_to(truth)).max()
        return {ERROR: distance, "l1": np.abs(released - truth).sum() / self.graph.nodes}

    def shares_up_to(self, counts: Floats) -> Floats:
        """Each degree. Where the number of nodes is private, a reader has only the counts' sum."""
        nodes = self.graph.nodes if self.protects == EDGE else max(counts.sum(), 1)
        return np.asarray((counts.cumsum() / nodes).clip(0, 1))

    def neighbours(self) -> dict[str, Self]:
        """The changes that tend to move a statistic most."""
        graph, order = self.graph, np.argsort(-self.graph.degrees, kind="stable").tolist()
        if self.protects == EDGE:
            changed = {
                f"an edge more or less between the nodes {a} and {b}": graph.toggled(a, b)
                for a, b in (order[:2], order[-2:], (order[0], order[-1]))
            }
        else:
            changed = {f"the node {order[0]} removed": graph.without_node(order[0])}
            if graph.nodes < self.max_nodes:
                spokes = np.column_stack([np.zeros(graph.nodes, int), np.arange(graph.nodes) + 1])
                edges = np.vstack([spokes, graph.edges + 1])
                changed["one more node, joined to all"] = Graph.of(graph.nodes + 1, edges)
        return {change: replace(self, graph=other) for change, other in changed.items()}

    @classmethod
    def observations(cls, scores: Scores) -> Floats:
        """Counts go by their median, as Cauchy noise has no mean."""
        return as_median(scores[ERROR]) if len(scores["truth"]) else scores[ERROR]

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        if len(scores["truth"]):
            return {
                "truth": int(scores["truth"][0]),
                "median_abs_error": float(np.median(scores["absolute"])),
                "median_relative_error": float(np.median(scores[ERROR])),
            }
        if len(scores["l1"]):
            return {"mean_ks": float(scores[ERROR].mean()), "mean_l1": float(scores["l1"].mean())}
        return {}

    @classmethod
    def unit(cls, conditions: Conditions) -> str:
        return str(conditions.get("neighbours", EDGE))


def _for_graphs(algorithm: Algorithm) -> GraphAlgorithm:
    if not isinstance(algorithm, GraphAlgorithm):
        raise TypeError(f"{algorithm.name} is not a GraphAlgorithm")
    return algorithm
