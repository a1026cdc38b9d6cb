"""Labelled records in folds: a scheme publishes from the training part, and the rest tests it."""

import functools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ensembles.common.base import Releases, Scheme
from dpcomp.algorithms.ensembles.common.direct import DirectClassifier
from dpcomp.algorithms.learning import learning
from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.records import Records
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import Figures, Problem, Scores, content_key, seeded
from dpcomp.bundled import synthetic
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Allowance
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream
from dpcomp.tasks.ensembles.baselines import (
    MOST_TREE_RECORDS,
    boosted_accuracy,
    majority_accuracy,
    tree_accuracy,
)
from dpcomp.tasks.labelled.marked_records import MarkedRecords, deal, spread

_AVERAGED = (
    *("majority", "nonprivate", "classifiers", "delta", "cells", "met_cell_limit"),
    *("balanced_accuracy", "nonprivate_boosted"),
)
_RIVALS = {"clientens": "curatorens", "curatorens": "clientens"}
EXTENT = ("classes", "attributes", "size")
PARAMETERS: dict[str, type] = {
    "publisher": str,
    "specializations": int,
    "learner": str,
    "code": str,
    "width": int,
    "zeros": float,
    "decoding": str,
}


@dataclass(frozen=True, eq=False)
class EnsembleProblem(Problem):
    """`classes`, `attributes` and `size` are conditions.

    A synthetic problem is generated at them. A table is cut down to its largest classes, its first
    attributes and a random part of its records.
    """

    task_name = "ensembles"

    source: MarkedRecords
    folds: int
    """Unused where the source has a split of its own."""
    shape: str | None = None
    """The synthetic problem that `source` is an instance of."""
    classes: int | None = None
    attributes: int | None = None
    size: int | None = None

    @property
    def extent(self) -> tuple[int, int, int]:
        """The classes, the attributes and the most records that the algorithms meet."""
        whole = self.source.records
        return (
            self.classes or whole.classes,
            self.attributes or len(whole.attributes),
            self.size or len(whole),
        )

    @property
    def kept_classes(self) -> Ints:
        """Of a table: each class's number among those of the source."""
        by_size = np.argsort(-self.source.records.class_sizes, kind="stable")
        return np.sort(by_size[: self.extent[0]])

    @functools.cached_property
    def key(self) -> str:
        return content_key(self.shape or self.source.key, self.extent, self.samples)

    @property
    def samples(self) -> int:
        return self.folds if self.source.is_test is None else 1

    def to_bytes(self) -> bytes:
        return self.source.to_bytes(folds=self.folds, shape=self.shape)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        source, facts = MarkedRecords.from_bytes(stored)
        return cls(source, **facts)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        is_direct = isinstance(algorithm, DirectClassifier)
        return None if is_direct else _as_scheme(algorithm).declines(self.extent[0])

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        classes, attributes, size = self.extent
        # A share of the baselines, which the first trial on each fold trains for the others.
        baseline = 4e-7 * attributes * min(size, MOST_TREE_RECORDS)
        if isinstance(algorithm, DirectClassifier):
            return baseline + 2e-3 + algorithm.passes() * size * (attributes + classes) * 1.5e-8
        scheme = _as_scheme(algorithm)
        cells = min(1.8**scheme.publisher.specializations, scheme.publisher.max_cells)
        reading = 4e-8 * attributes * size * (1 + scheme.passes(classes))
        return reading + baseline + scheme.classifiers(classes) * (1.5e-3 + 4e-6 * cells)

    def split(self, seed: int, sample: int) -> tuple[Records, Records]:
        """The training and the test records of a trial."""
        is_whole = self.extent == EnsembleProblem(self.source, self.folds).extent
        marked = self.source if is_whole else _resized(self)
        is_test = marked.is_test
        if is_test is None:
            rng = seeded(content_key(self.key, int(seed)), 0)
            is_test = deal(marked.records.labels, self.folds, rng) == sample % self.folds
        if is_test.all() or not is_test.any():
            raise TrialError("too few records are left to train and to test")
        records = marked.records
        return records.take(np.flatnonzero(~is_test)), records.take(np.flatnonzero(is_test))

    def release(
        self, algorithm: Algorithm, epsilon: Allowance | None, train: Records, stream: Stream
    ) -> Releases:
        return _as_scheme(algorithm).publish(train, Budget(epsilon), stream)

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        assert isinstance(algorithm, Publisher) and isinstance(epsilon, int | float)
        return published_numbers(algorithm, self.split(0, 0)[0], epsilon, noise)

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        train, test = self.split(seed, sample)
        (stream,) = noise
        if isinstance(algorithm, DirectClassifier):
            weights = algorithm.train(train, Budget(epsilon), stream)
            predicted, of_tables = algorithm.predict(weights, test.attributes, test.values), {}
        else:
            releases = self.release(algorithm, epsilon, train, stream)
            with learning():
                predicted = _as_scheme(algorithm).predict(releases, test.values, stream.coins)
            of_tables = _figures_of(releases)
        with learning():
            majority, tree, boosted = _baselines(self, seed, sample % self.samples)
        is_right, sizes = predicted == test.labels, test.class_sizes
        found = np.bincount(test.labels, is_right, test.classes)
        scores = {
            "accuracy": is_right.mean(),
            "balanced_accuracy": np.mean(found[sizes > 0] / sizes[sizes > 0]),
            "majority": majority,
            "nonprivate": tree,
            "nonprivate_boosted": boosted,
            **of_tables,
        }
        return {name: np.array([score], float) for name, score in scores.items()}

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        return {name: mean_or_none(scores[name]) for name in _AVERAGED}

    @classmethod
    def columns(cls, label: str) -> dict[str, Any]:
        scheme, given = registry.split_label(label)
        if scheme == "noens":
            given["learner"] = "tree"
        values = {name: kind(given[name]) for name, kind in PARAMETERS.items() if name in given}
        return {"scheme": scheme, **dict.fromkeys(PARAMETERS), **values}


def _figures_of(releases: Releases) -> dict[str, Any]:
    return {
        "classifiers": 1 if releases.code is None else releases.code.shape[1],
        "delta": releases.delta,
        "cells": np.mean([table.cut.cells for table in releases.tables]),
        "met_cell_limit": np.mean([table.met_limit for table in releases.tables]),
    }


def published_numbers(
    publisher: Publisher, records: Records, epsilon: float, noise: Noise
) -> list[Floats]:
    tables = publisher.publish_each(records, epsilon, noise)
    return [np.concatenate([*table.cut.edges, table.counts.ravel()]) for table in tables]


def _resized(problem: EnsembleProblem) -> MarkedRecords:
    classes, attributes, size = problem.extent
    if problem.shape:
        return MarkedRecords(synthetic.generate(problem.shape, classes, attributes, size))
    whole = problem.source.records
    largest = problem.kept_classes
    kept = np.flatnonzero(np.isin(whole.labels, largest))
    if size < len(kept):
        kept = kept[spread(whole.labels[kept], size, seeded(problem.source.key, 0))]
    marked = problem.source.take(kept)
    values, labels = marked.records.values[:attributes], largest.searchsorted(marked.records.labels)
    return replace(marked, records=Records(whole.attributes[:attributes], classes, values, labels))


@prepared
def _baselines(problem: EnsembleProblem, seed: int, fold: int) -> Floats:
    train, test = problem.split(seed, fold)
    baselines = (majority_accuracy, tree_accuracy, boosted_accuracy)
    return np.array([accuracy(train, test) for accuracy in baselines])


def _as_scheme(algorithm: Algorithm) -> Scheme:
    if not isinstance(algorithm, Scheme):
        raise TypeError(f"{algorithm.name} is not a Scheme")
    return algorithm


def rival_of(label: str) -> str | None:
    """The other ensemble, with the same parameters."""
    scheme = label.partition(":")[0]
    return _RIVALS[scheme] + label.removeprefix(scheme) if scheme in _RIVALS else None
