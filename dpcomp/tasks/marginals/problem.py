"""The marginals task: a table of codes, and the tables on which a release of it is scored."""

import functools
import hashlib
import io
import json
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.marginals.common.base import SECONDS_TO_COUNT_A_ROW, MarginalAlgorithm
from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload, cells_of
from dpcomp.algorithms.prepared import prepared
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.task import Figures, Problem, Scores, content_key, seeded
from dpcomp.errors import InputError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Allowance, for_each_of
from dpcomp.privacy.noise import Floats, Noise, Stream
from dpcomp.tables.people import People
from dpcomp.tasks.marginals.scores import accuracy, errors_of, majority_accuracy

L1, WORST_CELL, WORST_TABLE = "l1", "max_error", "worst_l1"
_ALWAYS = ("total_variation", WORST_TABLE, "cell_rmse", WORST_CELL, "rows")
_IF_ASKED = ("accuracy", "real_accuracy", "majority", "lost_rows", "lost_l1", "noise_l1")


@dataclass(frozen=True, eq=False)
class MarginalProblem(Problem):
    task_name = "marginals"
    advised_scores = L1, WORST_CELL, WORST_TABLE

    table: CodedTable
    workload: Workload
    people: People | None = None
    """The numbers of each one's rows. With them, a whole person is protected."""
    held_out: CodedTable | None = None
    """Further rows, on which a classifier for `target` is tested. No algorithm sees them."""
    target: int = 0
    cap: int = 1
    """The most rows that a sample keeps of each of the `people`."""

    @functools.cached_property
    def key(self) -> str:
        capping = self.people and [self.people.key, self.cap]
        testing = self.held_out and [_key_of(self.held_out), self.target]
        return content_key(_key_of(self.table), self.workload, capping, testing)

    @property
    def samples(self) -> int | None:
        return None if self.people else 1

    def to_bytes(self) -> bytes:
        facts = json.dumps([self.table.sizes, self.workload, self.target])
        arrays: dict[str, Any] = {"facts": facts.encode(), "codes": self.table.codes}
        if self.people:
            arrays |= {"sizes": self.people.sizes, "rows": self.people.rows}
        if self.held_out:
            arrays["held_out"] = self.held_out.codes
        stored = io.BytesIO()
        np.savez_compressed(stored, **arrays)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = np.load(io.BytesIO(stored), allow_pickle=False)
        sizes, workload, target = json.loads(arrays["facts"].item())
        table = CodedTable(tuple(sizes), arrays["codes"])
        people = People(arrays["sizes"], arrays["rows"]) if "rows" in arrays else None
        held_out = replace(table, codes=arrays["held_out"]) if "held_out" in arrays else None
        return cls(table, tuple(map(tuple, workload)), people, held_out, target)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        return _for_marginals(algorithm).declines(self.table.sizes, self.workload)

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        sizes, rows = self.table.sizes, len(self.table)
        counting = len(self.workload) * (5e-5 + 2 * SECONDS_TO_COUNT_A_ROW * rows)
        scoring = counting + 1e-8 * sum(cells_of(sizes, columns) for columns in self.workload)
        learning = 0.1 + 3e-7 * len(sizes) * min(rows, 50_000) if self.held_out else 0
        releasing = _for_marginals(algorithm).seconds_per_trial(sizes, self.workload, rows)
        return releasing + scoring * (3 if self.people else 1) + learning

    def sample(self, seed: int, number: int) -> CodedTable:
        """What an algorithm is given."""
        if not self.people:
            return self.table
        rng = seeded(content_key(self.people.key, self.cap, int(seed)), number)
        return self.table.take(np.sort(self.people.capped(self.cap, rng)))

    def release(
        self, algorithm: Algorithm, epsilon: Allowance | None, given: CodedTable, stream: Stream
    ) -> Release:
        assert epsilon
        budget = Budget(for_each_of(self.cap, epsilon) if self.people else epsilon)
        return _for_marginals(algorithm).release(given, self.workload, budget, stream)

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        given = self.sample(seed, sample)
        runs = [self._scores(self.release(algorithm, epsilon, given, x), given) for x in noise]
        return {name: np.array([run[name] for run in runs], float) for name in runs[0]}

    def _scores(self, release: Release, given: CodedTable) -> dict[str, float]:
        scores = errors_of(release, self.table, self.workload)
        if release.rows is not None:
            scores["rows"] = len(release.rows)
        if self.held_out:
            scores["real_accuracy"], scores["majority"] = _baselines(replace(self, people=None))
            if release.rows:
                scores["accuracy"] = accuracy(release.rows, self.held_out, self.target)
        if self.people:
            kept = len(given) / len(self.table)
            scores["lost_rows"], scores["lost_l1"] = len(self.table) - len(given), 1 - kept
            scores["noise_l1"] = kept * errors_of(release, given, self.workload)[L1]
        return scores

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        given = self.sample(0, 0)
        releases = (self.release(algorithm, epsilon, given, stream) for stream in noise)
        return [
            np.concatenate([np.ravel(each.marginal(columns)) for columns in self.workload])  # type: ignore[arg-type]
            for each in releases
        ]

    def neighbours(self) -> dict[str, Self]:
        """A row that stands out in one column tips each choice among the others' pairs."""
        sizes = np.array(self.table.sizes)
        rows = np.diag(sizes - 1).astype(np.uint16)[: 3 if len(sizes) <= 3 else 1]
        return {
            f"one more row, {tuple(row.tolist())}": replace(
                self, table=replace(self.table, codes=np.column_stack([self.table.codes, row]))
            )
            for row in rows
        }

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        figures = {name: mean_or_none(scores[name]) for name in _ALWAYS}
        distance = figures["total_variation"]
        figures["k_marginal_score"] = None if distance is None else 1000 * (1 - distance)
        return figures | {x: mean_or_none(scores[x]) for x in _IF_ASKED if len(scores[x])}

    @classmethod
    def columns(cls, label: str) -> dict[str, Any]:
        try:
            return {"remark": _for_marginals(registry.resolve(cls.task_name, label)).remark}
        except InputError:  # A program.
            return {"remark": None}


def _key_of(table: CodedTable) -> str:
    codes = np.ascontiguousarray(table.codes, "<u2")
    return content_key(table.sizes, hashlib.sha256(codes.data).hexdigest())


@prepared
def _baselines(problem: MarginalProblem) -> Floats:
    assert problem.held_out
    given = problem.table, problem.held_out, problem.target
    return np.array([accuracy(*given), majority_accuracy(*given)])


def _for_marginals(algorithm: Algorithm) -> MarginalAlgorithm:
    if not isinstance(algorithm, MarginalAlgorithm):
        raise TypeError(f"{algorithm.name} is not a MarginalAlgorithm")
    return algorithm
