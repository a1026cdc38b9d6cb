"""What a package needs to add a task and its algorithms. The manual's page on tasks shows how."""

from dpcomp.algorithms.base import Algorithm, parameter
from dpcomp.bench.audit.by_neighbours import audit_by_neighbours
from dpcomp.bench.options import column, option
from dpcomp.bench.programs.submitted import Submissions, Submitted
from dpcomp.bench.task import Problem, Task, content_key
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, BenchmarkSet
from dpcomp.planning.common_options import TaskOptions
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Noise, Stream

__all__ = [
    "Algorithm",
    "Benchmark",
    "BenchmarkCase",
    "BenchmarkSet",
    "Budget",
    "Guarantee",
    "Noise",
    "Problem",
    "Stream",
    "Submissions",
    "Submitted",
    "Task",
    "TaskOptions",
    "audit_by_neighbours",
    "column",
    "content_key",
    "option",
    "parameter",
]
