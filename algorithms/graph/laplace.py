from dataclasses import dataclass

from dpcomp.algorithms.graph.common.base import PROBLEMS, GraphAlgorithm, Question, answer
from dpcomp.algorithms.graph.common.graph import Graph
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Laplace(GraphAlgorithm):
    """The Laplace mechanism (Dwork, McSherry, Nissim and Smith, TCC 2006).

    All of epsilon goes to the answer. The noise is scaled to the most that any two neighbouring
    graphs can differ by, which depends only on what is public.
    """

    name = "laplace"
    summary = "Adds enough noise for the worst graph that there could be."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"
    problems = PROBLEMS

    def release(self, graph: Graph, question: Question, budget: Budget, noise: Noise) -> Floats:
        scale = question.sensitivity / budget.spend_rest("answer")
        return noise.measure(answer(graph, question), scale)


@dataclass(frozen=True, kw_only=True)
class Histogram(Laplace):
    """The Laplace mechanism on the count of each degree (Dwork et al., TCC 2006).

    All of epsilon goes to the counts. An edge moves two nodes by one degree each, which changes
    them by at most 4 in all.
    """

    name = "histogram"
    summary = "Adds noise to the number of nodes of each degree."
    problems = ("edge-degrees",)
