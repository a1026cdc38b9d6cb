"""The short streams on which an algorithm is audited."""

import numpy as np

from dpcomp.bench.audit.by_neighbours import audit_by_neighbours
from dpcomp.tasks.stream.problem import StreamProblem


def small_problem(counts: list[int], window: int | None = None) -> StreamProblem:
    return StreamProblem(np.array(counts), window or len(counts))


STAGES = audit_by_neighbours(
    {
        "running totals of 16 empty steps": small_problem([0] * 16),
        "running totals of 8 uneven steps": small_problem([5, 0, 9, 9, 1, 30, 0, 4]),
        "windows of 2 over 4 steps": small_problem([3, 3, 0, 7], 2),
    }
)
