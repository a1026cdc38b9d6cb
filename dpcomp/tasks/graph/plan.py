"""An edge list and options become a graph, a question and a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.graph.common.base import DEGREES, EDGE, NODE, STARS, answer
from dpcomp.bench.plan import Plan, default_labels
from dpcomp.errors import InputError
from dpcomp.planning.planner import plan_trials
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.tasks.graph.options import GraphOptions
from dpcomp.tasks.graph.problem import GraphProblem
from dpcomp.wording import PublicNote, counted

OTHER_UNIT = "neighbours"
"""The companion that protects nodes where the experiment protects edges, or the other way round."""
_BARS = 40


@dataclass(frozen=True, kw_only=True)
class GraphRun(PlannedRun):
    options: GraphOptions
    problem: GraphProblem
    columns: Sequence[str]
    remarks: Sequence[str]

    @property
    def subject(self) -> str:
        return (
            f"{self.problem.k}-stars" if self.problem.statistic == STARS else self.problem.statistic
        )

    @property
    def truth(self) -> int | None:
        is_count = self.problem.statistic != DEGREES
        return int(answer(self.problem.graph, self.problem.question)[0]) if is_count else None

    @property
    def headline(self) -> str:
        graph = self.problem.graph
        size = f"{counted(graph.nodes, 'node')} and {counted(len(graph.edges), 'edge')}"
        if self.truth is None or self.subject == "edges":
            return f"{size}, with degrees up to {graph.degrees.max():,}."
        return f"{size}, with {counted(self.truth, self.subject.removesuffix('s'))}."

    @property
    def data_notes(self) -> Sequence[str]:
        return self.remarks

    @property
    def stored_options(self) -> dict[str, Any]:
        """The usual algorithms stay unnamed, as another statistic has others."""
        chosen = {"algorithms": list(self.options.algorithms or ())}
        return super().stored_options | chosen | {"columns": list(self.options.columns)}

    @property
    def details(self) -> dict[str, Any]:
        graph = self.problem.graph
        return {
            "columns": list(self.columns),
            "nodes": graph.nodes,
            "max_nodes": self.problem.max_nodes,
            "edges": len(graph.edges),
            "truth": self.truth,
            "statistic": self.subject,
            "degrees": np.histogram(graph.degrees, min(_BARS, graph.degrees.max()))[0].tolist(),
            "subject": f"{self.subject}, for each {self.options.neighbours}",
            "changed": [self.subject, self.options.neighbours],
        }


def plan_graph(options: GraphOptions, context: RunContext) -> GraphRun:
    from dpcomp.tasks.graph.edge_lists import read_edges  # Other tasks need not wait for pandas.

    if options.k and options.statistic != STARS:
        raise InputError("k is the size of a star. Count stars, or leave it out.", "k")
    read = read_edges(context.data, options.columns)
    graph, notes = read.graph, read.notes
    max_nodes = options.max_nodes or 1 << graph.nodes.bit_length()
    if max_nodes < graph.nodes:
        raise InputError(
            f"This graph has {graph.nodes:,} nodes. Allow at least so many.", "max_nodes"
        )
    if options.neighbours == EDGE:
        notes.append(PublicNote("The nodes are taken as public: those that the file names."))
    elif not options.max_nodes:
        notes.append(
            PublicNote(
                f"The limit of {max_nodes:,} nodes was read from the data, which is not private. "
                "A real release would fix it beforehand."
            )
        )
    problem = GraphProblem(graph, options.statistic, options.k or 2, max_nodes)
    companions = {}
    if context.with_companions:
        other = options.changed(neighbours=NODE if options.neighbours == EDGE else EDGE)
        companions[OTHER_UNIT] = _plan(
            problem, other.changed(algorithms=None, settle=False), context
        )
    return GraphRun(
        plan=_plan(problem, options, context),
        companions=companions,
        options=options.changed(columns=read.columns if options.columns else ()),
        problem=problem,
        columns=read.columns,
        remarks=notes,
    )


def _plan(problem: GraphProblem, options: GraphOptions, context: RunContext) -> Plan:
    wanted = f"{options.neighbours}-{options.statistic}"
    known = registry.installed(problem.task_name)
    usual = [
        x for x in default_labels(problem.task_name) if wanted in getattr(known[x], "problems", ())
    ]
    if "histogram" in usual:
        usual.remove("laplace")  # It is the same here.
    options = options.changed(algorithms=options.algorithms or usual)
    return plan_trials(problem, options, context, [{"neighbours": options.neighbours}])
