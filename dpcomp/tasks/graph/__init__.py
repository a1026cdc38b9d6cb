"""A graph's degrees and counts, under edge and node privacy."""

from dpcomp.bench.task import ScoreWords, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.graph.options import GraphOptions
from dpcomp.tasks.graph.plan import plan_graph
from dpcomp.tasks.graph.problem import ERROR, GraphProblem

TASK = Task(
    GraphProblem.task_name,
    GraphProblem,
    Guarantee.PURE_DP,
    ranked_by=ERROR,
    runs_per_sample=25,
    title="Graphs",
    purpose="Count a network's degrees, edges, triangles or stars",
    takes="A list of pairs, such as who knows whom",
    options=GraphOptions,
    plan=plan_graph,
    score=ScoreWords("error", "KS distance, or median relative error", is_logarithmic=True),
    submissions="dpcomp.tasks.graph.submissions:SUBMISSIONS",
    audit="dpcomp.tasks.graph.audit:STAGES",
    benchmarks="dpcomp.tasks.graph.benchmarks:BENCHMARKS",
    terminal="dpcomp.tasks.graph.terminal:print_errors",
    site="dpcomp.tasks.graph.site:GraphSite",
    pages="dpcomp.tasks.graph.pages:GraphPages",
)
