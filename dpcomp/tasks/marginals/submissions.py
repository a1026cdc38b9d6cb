"""Programs that return synthetic rows, or the workload's tables."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dpcomp.algorithms.marginals.common.base import MarginalAlgorithm
from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload, cells_of
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.programs.replies import read_numbers, shaped
from dpcomp.bench.programs.submitted import Submissions, Submitted, Trials
from dpcomp.bench.setting import TrialError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream
from dpcomp.privacy.targets import PURE
from dpcomp.tasks.marginals.audit import small_problem

# A noisy count of a small table can be far above the true one.
_SPARE_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class SubmittedMarginals(Submitted, MarginalAlgorithm):
    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        cells = sum(cells_of(table.sizes, columns) for columns in workload)
        (release,) = self.ask(
            [stream],
            functools.partial(_read_release, table.sizes, workload),
            max(cells, len(table.sizes) * (len(table) + _SPARE_ROWS)),
            **self.privacy_facts(budget),
            sizes=table.sizes,
            rows=np.ascontiguousarray(table.codes.T),
            workload=workload,
        )
        return release

    def seconds_per_trial(self, sizes: Sequence[int], workload: Workload, rows: int) -> float:
        # Nothing is known of it, and an audit must never pass over a case as too slow.
        return 0.01


def _read_release(sizes: tuple[int, ...], workload: Workload, reply: Message) -> Release:
    if ("rows" in reply) == ("tables" in reply):
        raise TrialError("expected a reply with either the key “rows” or the key “tables”")
    if "tables" in reply:
        if not isinstance(given := reply["tables"], list) or len(given) != len(workload):
            raise TrialError(f"expected {len(workload)} tables, one for each of the workload's")
        tables = {
            columns: shaped(
                read_numbers(each, "tables"), tuple(sizes[x] for x in columns), "a table"
            )
            for columns, each in zip(workload, given, strict=True)
        }
        return Release(tables=tables)
    values = read_numbers(reply["rows"], "rows")
    rows = shaped(values, (values.size // len(sizes), len(sizes)), "rows")
    if ((rows % 1 > 0) | (rows < 0) | (rows >= sizes)).any():
        raise TrialError("expected rows of whole numbers, from 0 to below each column's size")
    return Release(CodedTable(sizes, np.ascontiguousarray(rows.T, np.uint16)))


def _awkward(algorithm: SubmittedMarginals) -> dict[str, Trials]:
    problems = {
        "a table of 3 rows": small_problem((2, 3), [1, 0, 0, 0, 2, 0]),
        "an empty table": small_problem((2, 2), [0] * 4),
        "a column with one value": small_problem((1, 2, 2), [5, 0, 3, 9]),
    }
    allowance = PURE.allowance(algorithm.guarantee, 1.0)
    return {
        title: functools.partial(x.outputs, algorithm, allowance) for title, x in problems.items()
    }


SUBMISSIONS = Submissions(
    SubmittedMarginals,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    awkward=_awkward,
    starters={"synthesiser.py": "Synthetic rows, in Python"},
)
