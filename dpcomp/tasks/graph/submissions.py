"""Programs that answer a question about a graph."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dpcomp.algorithms.graph.common.base import PROBLEMS, GraphAlgorithm, Question
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.bench.programs.replies import read_output
from dpcomp.bench.programs.submitted import Submissions, Submitted, Trials
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Noise
from dpcomp.tasks.graph.audit import small_problem


@dataclass(frozen=True, kw_only=True)
class SubmittedGraphs(Submitted, GraphAlgorithm):
    problems = PROBLEMS

    @property
    def neighbours(self) -> Neighbours:
        return super(Submitted, self).neighbours

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        outputs = self.ask(
            noise,
            lambda reply: read_output(reply, question.size),
            question.size,
            **self.privacy_facts(budget),
            problem=question.problem,
            k=question.k,
            max_nodes=question.nodes,
            nodes=graph.nodes,
            edges=np.ascontiguousarray(graph.edges),
        )
        return np.stack(outputs)

    @classmethod
    def warm_up(cls) -> None:
        return


def _awkward(algorithm: SubmittedGraphs) -> dict[str, Trials]:
    graphs = {"no edges": Graph.of(3, np.zeros(0, int)), "one edge": Graph.of(3, np.arange(2))}
    return {
        f"{problem} of a graph with {title}": functools.partial(
            small_problem(graph, problem).outputs, algorithm, 1.0
        )
        for problem in algorithm.problems
        for title, graph in graphs.items()
    }


SUBMISSIONS = Submissions(
    SubmittedGraphs,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    awkward=_awkward,
    starters={"degrees.py": "A graph's degrees, in Python"},
)
