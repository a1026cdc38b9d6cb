"""Range queries over one or two columns, by the method of DPBench."""

from dpcomp.bench.task import ScoreWords, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges
from dpcomp.tasks.ranges.problem import RangeProblem

TASK = Task(
    RangeProblem.task_name,
    RangeProblem,
    Guarantee.PURE_DP,
    ranked_by="rmse",
    title="Range queries",
    purpose="Count records in ranges of one or two columns",
    takes="A table with one or two columns to count, or an array of counts",
    options=RangeOptions,
    plan=plan_ranges,
    neighbours=(Neighbours.RECORD_ADDED, Neighbours.RECORD_MOVED),
    further_guarantees=(Guarantee.ZCDP, Guarantee.APPROXIMATE_DP),
    choices={"cap": None, "post": "none"},
    headline_epsilon=0.1,
    score=ScoreWords(
        "RMS error",
        "Root mean square error (records)",
        unit="records",
        meaning="The RMS error is the root mean square over the workload's queries, in records.",
        is_logarithmic=True,
    ),
    submissions="dpcomp.tasks.ranges.submissions:SUBMISSIONS",
    audit="dpcomp.tasks.ranges.audit.histogram_pairs:stages",
    benchmarks="dpcomp.tasks.ranges.benchmarks:BENCHMARKS",
    release="dpcomp.releasing.suggestions:for_histogram",
    adviser="dpcomp.tasks.ranges.advice.answers:ADVISER",
    site="dpcomp.tasks.ranges.site:RangeSite",
    pages="dpcomp.tasks.ranges.dashboard.pages:RangePages",
    explorer="dpcomp.tasks.ranges.explorer.explorer:RangeExplorer",
    routers="dpcomp.tasks.ranges.routes:ROUTERS",
)
