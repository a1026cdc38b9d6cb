"""Marginals and synthetic rows of a whole table."""

from dpcomp.bench.task import ScoreWords, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.marginals.options import MarginalOptions
from dpcomp.tasks.marginals.plan import plan_marginals
from dpcomp.tasks.marginals.problem import MarginalProblem

TASK = Task(
    MarginalProblem.task_name,
    MarginalProblem,
    Guarantee.PURE_DP,
    ranked_by="l1",
    runs_per_sample=1,
    title="Whole tables",
    purpose="Publish cross-tabulations, or a synthetic copy of a table",
    takes="A table with many columns",
    options=MarginalOptions,
    plan=plan_marginals,
    further_guarantees=(Guarantee.ZCDP, Guarantee.APPROXIMATE_DP),
    choices={"cap": None},
    score=ScoreWords(
        "L1 error",
        "L1 error for each record",
        meaning="The L1 error is the sum of a table's errors over the number of records, as a "
        "mean over the tables and any subtotals. At 0.1, they add up to a tenth of the records.",
        is_logarithmic=True,
    ),
    submissions="dpcomp.tasks.marginals.submissions:SUBMISSIONS",
    audit="dpcomp.tasks.marginals.audit:STAGES",
    benchmarks="dpcomp.tasks.marginals.benchmarks:BENCHMARKS",
    adviser="dpcomp.tasks.marginals.advice:ADVISER",
    release="dpcomp.releasing.suggestions:for_tables",
    terminal="dpcomp.tasks.marginals.terminal:print_errors",
    site="dpcomp.tasks.marginals.site:MarginalSite",
    pages="dpcomp.tasks.marginals.dashboard.pages:MarginalPages",
    explorer="dpcomp.tasks.marginals.site:MarginalExplorer",
)
