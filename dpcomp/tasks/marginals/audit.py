"""The small tables on which an algorithm for marginals is audited."""

import itertools

import numpy as np

from dpcomp.algorithms.marginals.common.table import CodedTable
from dpcomp.algorithms.marginals.common.workloads import every_table
from dpcomp.bench.audit.by_neighbours import audit_by_neighbours
from dpcomp.tasks.marginals.problem import MarginalProblem


def small_problem(sizes: tuple[int, ...], counts: list[int]) -> MarginalProblem:
    """`counts` has one for each combination of values."""
    rows = np.array([*itertools.product(*map(range, sizes))], np.uint16).repeat(counts, axis=0)
    table = CodedTable(sizes, np.ascontiguousarray(rows.T))
    return MarginalProblem(table, every_table(len(sizes), min(2, len(sizes))))


STAGES = audit_by_neighbours(
    {
        # With so many rows, noise on each column alone hardly moves the pairs' scores. So one row
        # decides a choice among them that has no noise of its own.
        "three columns that are equally related": small_problem((2, 2, 2), [700, *[100] * 6, 700]),
        "two columns with a value that no row has": small_problem((3, 2), [30, 0, 4, 1, 0, 0]),
    }
)
