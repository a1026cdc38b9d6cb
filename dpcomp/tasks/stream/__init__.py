"""Running totals and sliding windows, released at every step of a stream."""

from dpcomp.bench.task import ScoreWords, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.stream.options import StreamOptions
from dpcomp.tasks.stream.plan import plan_stream
from dpcomp.tasks.stream.problem import RMS, StreamProblem

TASK = Task(
    StreamProblem.task_name,
    StreamProblem,
    Guarantee.PURE_DP,
    ranked_by=RMS,
    runs_per_sample=25,
    title="Streams",
    purpose="Publish a running total or a sliding window at every step",
    takes="A table with a column of times",
    options=StreamOptions,
    plan=plan_stream,
    further_guarantees=(Guarantee.ZCDP, Guarantee.APPROXIMATE_DP),
    choices={"cap": None},
    score=ScoreWords(
        "RMS error",
        "RMS error (records)",
        "records",
        "The error is the root mean square (RMS) over all steps and trials.",
        is_logarithmic=True,
        average="result",
    ),
    submissions="dpcomp.tasks.stream.submissions:SUBMISSIONS",
    audit="dpcomp.tasks.stream.audit:STAGES",
    benchmarks="dpcomp.tasks.stream.benchmarks:BENCHMARKS",
    site="dpcomp.tasks.stream.site:StreamSite",
    pages="dpcomp.tasks.stream.pages:StreamPages",
)
