"""What a package needs to add a task and its algorithms. The manual's page on tasks shows how."""

from dpcomp.algorithms.base import Algorithm, Guarantee, parameter
from dpcomp.algorithms.budget import Budget
from dpcomp.algorithms.noise import Noise
from dpcomp.bench.task import Problem, Task, content_key

__all__ = [
    "Algorithm",
    "Budget",
    "Guarantee",
    "Noise",
    "Problem",
    "Task",
    "content_key",
    "parameter",
]
