"""Sites resample their records from a kernel density estimate, and a server learns from them."""

from dpcomp.bench.task import Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.resampling.learners import LEARNERS
from dpcomp.tasks.resampling.options import ResamplingOptions
from dpcomp.tasks.resampling.plan import plan_resampling
from dpcomp.tasks.resampling.problem import ResamplingProblem

TASK = Task(
    ResamplingProblem.task_name,
    ResamplingProblem,
    Guarantee.NONE,
    ranked_by="phi",
    traded_against="membership_auc",
    runs_per_sample=1,
    title="KDE resampling",
    purpose="Pool made-up records from several sites",
    takes="A table of numbers with a class, held by several sites",
    options=ResamplingOptions,
    plan=plan_resampling,
    titles={"gaussian": "Gaussian", "epanechnikov": "Epanechnikov", **LEARNERS},
    submissions="dpcomp.tasks.resampling.submissions:SUBMISSIONS",
    benchmarks="dpcomp.tasks.resampling.benchmarks:BENCHMARKS",
    terminal="dpcomp.tasks.resampling.terminal:print_costs",
    site="dpcomp.tasks.resampling.site:ResamplingSite",
    pages="dpcomp.tasks.resampling.pages:ResamplingPages",
    explorer="dpcomp.tasks.resampling.site:ResamplingExplorer",
)
