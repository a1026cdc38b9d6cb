"""Pairs of neighbouring tables of labelled records: tiny ones, and the benchmark's own."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Published
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench.audit import pairs
from dpcomp.bench.audit.claims import Claim
from dpcomp.bench.audit.pairs import Input, Pair
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule
from dpcomp.bench.audit.stages import BENCHMARK, SMALL, Stage, TitledProblem
from dpcomp.bench.setting import NOT_FINITE, TrialError
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Noise
from dpcomp.tasks.ensembles.audit.statistics import TableStatistics
from dpcomp.tasks.ensembles.problem import EnsembleProblem
from dpcomp.wording import counted

_NUMBER = Attribute(0.0, 10.0)
_FLAG = Attribute(0.0, 2.0, ((0.0, 1.0, 2.0),))
_CATEGORY = Attribute(0.0, 4.0, ((0.0, 2.0, 4.0), (0.0, 1.0, 2.0), (2.0, 3.0, 4.0)))
# Attributes and classes. With more attributes than it refines, a publisher has to choose.
_LAYOUTS = (
    ((_NUMBER,), 2),
    ((_FLAG,), 2),
    ((_NUMBER, _CATEGORY), 3),
    ((_NUMBER, _NUMBER), 2),
    ((_FLAG, _CATEGORY, _CATEGORY, _CATEGORY), 2),
)
_SIZES = (0, 1, 4, 30)
_LARGEST_SHOWN = 12

_Record = tuple[Floats, int]


def stages(
    claim: Claim, epsilon: float, cases: Sequence[TitledProblem], rng: np.random.Generator
) -> list[Stage]:
    made = TablePairs(claim, epsilon, cases, rng)
    return [
        Stage(SMALL, Schedule(0, ((56, 8), (160, 3), (400, 1)), 2500), made.small),
        Stage(BENCHMARK, Schedule(0, ((20, 4), (40, 2), (60, 1)), 300), made.large),
    ]


class TablePairs:
    def __init__(
        self,
        claim: Claim,
        epsilon: float,
        cases: Sequence[TitledProblem],
        rng: np.random.Generator,
    ) -> None:
        assert isinstance(claim.algorithm, Publisher)
        self._claim, self._publisher = claim, claim.algorithm
        self._epsilon, self._cases, self._rng = epsilon, cases, rng
        self._moves = claim.algorithm.neighbours is Neighbours.RECORD_MOVED

    def small(self, runner: Runner, pilot_runs: int, share: float) -> list[Pair]:
        runner.begin_step(share, 0)
        starts = [(*each, self._epsilon) for each in itertools.product(_LAYOUTS, _SIZES)]
        starts += [(_LAYOUTS[1], 30, epsilon) for epsilon in pairs.other_epsilons(self._epsilon)]
        found = []
        for (attributes, classes), size, epsilon in starts:
            groups = [
                self._claim.group(epsilon, loss) for loss in (pairs.SLIGHT_LOSS, pairs.STRONG_LOSS)
            ]
            size = max(size, *groups) if self._moves else size
            values = self._random_values(attributes, size)
            records = Records(attributes, classes, values, self._rng.integers(classes, size=size))
            changes = zip(self._new_records(records), self._rng.permutation(groups), strict=True)
            case = f"a small table of {counted(size, 'record')}, with {_kinds(attributes)}"
            twins = [(twin, groups[0]) for twin in _twins(records)]
            found += self._pairs(case, records, epsilon, [*changes, *twins])
        return found

    def large(self, runner: Runner, pilot_runs: int, share: float) -> list[Pair]:
        runner.begin_step(share, 0)
        found = []
        for title, problem, epsilon in self._cases:
            if isinstance(problem, EnsembleProblem):
                records = problem.split(0, int(self._rng.integers(problem.samples)))[0]
                group = min(self._claim.group(epsilon, pairs.MODERATE_LOSS), len(records))
                changes = [(record, group) for record in self._new_records(records)]
                found += self._pairs(title, records, epsilon, changes)
                runner.report_progress()
        return found

    def _random_values(self, attributes: Sequence[Attribute], size: int) -> Floats:
        return np.array(
            [
                self._rng.uniform(each.lo, each.hi, size).round(2).clip(each.lo, each.hi)
                if each.is_numeric
                else self._rng.integers(int(each.hi), size=size)
                for each in attributes
            ],
            float,
        )

    def _new_records(self, records: Records) -> list[_Record]:
        """A stranger of the rarest class, and a copy of a record, whose count is not near zero."""
        stranger, other = self._random_values(records.attributes, 2).T
        rarest = int(records.class_sizes.argmin())
        if not len(records):
            return [(stranger, rarest), (other, records.classes - 1)]
        # Beyond every other record, it also moves bounds that are taken from the data.
        for index, attribute in enumerate(records.attributes):
            if attribute.is_numeric and self._rng.random() < 0.5:
                stranger[index] = (records.values[index].max() + attribute.hi) / 2
        return [(stranger, rarest), (records.values[:, -1], int(records.labels[-1]))]

    def _pairs(
        self, case: str, records: Records, epsilon: float, changes: Sequence[tuple[_Record, int]]
    ) -> list[Pair]:
        first, found = self._input(case, records, epsilon), []
        for (values, label), group in changes:
            copies = np.repeat(values[:, None], group, axis=1)
            added = Records(records.attributes, records.classes, copies, np.full(group, label))
            leaving = int(group) if self._moves else 0
            other = Records(
                records.attributes,
                records.classes,
                np.hstack([records.values[:, leaving:], added.values]),
                np.append(records.labels[leaving:], added.labels),
            )
            found.append(
                Pair(
                    case=case,
                    claim=self._claim,
                    epsilon=epsilon,
                    records_changed=int(group),
                    inputs=(first, self._input(case, other, epsilon)),
                    statistics=TableStatistics(records, added, records.take(np.arange(leaving))),
                    describe=functools.partial(_describe, records, other, added),
                )
            )
        return found

    def _input(self, case: str, records: Records, epsilon: float) -> Input:
        # A publisher that changed its input would be run on tables that are no longer neighbours.
        records.values.flags.writeable = records.labels.flags.writeable = False

        def release(noise: Noise) -> list[Published]:
            tables = list(self._publisher.publish_each(records, epsilon, noise))
            if len(tables) != len(noise):
                raise TrialError(f"it published {len(tables)} tables, not {len(noise)}")
            for table in tables:
                _check(table, records)
            return tables

        return Input(release, pace=case)


def _twins(records: Records) -> list[_Record]:
    """A lone record, in another class and unlike it in one attribute, which then becomes best."""
    if len(records) != 1:
        return []
    twins = []
    for index, attribute in enumerate(records.attributes):
        values, top = records.values[:, 0].copy(), attribute.hi - (not attribute.is_numeric)
        values[index] = attribute.lo if 2 * values[index] > attribute.lo + top else top
        twins.append((values, (int(records.labels[0]) + 1) % records.classes))
    return twins


def _check(table: Published, records: Records) -> None:
    edges = table.cut.edges
    if len(edges) != len(records.attributes) or min(map(len, edges)) < 2:
        raise TrialError("its table does not give both ends of every attribute")
    if table.counts.shape != (expected := (table.cut.cells, records.classes)):
        raise TrialError(f"its counts have the shape {table.counts.shape}, not {expected}")
    if not np.isfinite(np.concatenate([table.counts.ravel(), *edges])).all():
        raise TrialError(NOT_FINITE)


def _kinds(attributes: Sequence[Attribute]) -> str:
    numeric = sum(attribute.is_numeric for attribute in attributes)
    counts = {"numeric": numeric, "categorical": len(attributes) - numeric}
    return " and ".join(counted(n, f"{kind} attribute") for kind, n in counts.items() if n)


def _describe(first: Records, second: Records, added: Records) -> dict[str, Any]:
    def rows(records: Records) -> list[list[float]]:
        values = records.values.T.tolist()
        return [[*row, label] for row, label in zip(values, records.labels.tolist(), strict=True)]

    values = ", ".join(f"{value:g}" for value in added.values[:, 0])
    verb = "added" if len(second) > len(first) else f"put in place of the first {len(added):,}"
    return {
        "inputs": [
            {
                "description": f"{counted(len(each), 'record')}, with {_kinds(each.attributes)}",
                "values": rows(each) if len(second) <= _LARGEST_SHOWN else None,
            }
            for each in (first, second)
        ],
        "change": (
            f"{counted(len(added), 'record')} of class {added.labels[0]} at ({values}) {verb}"
        ),
        "changed_cells": [],
    }
