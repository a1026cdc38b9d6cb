"""Sites resample their records, and a server learns from what they send."""

import functools
import importlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.learning import learning
from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.records import Records
from dpcomp.algorithms.resampling.base import LEAST_GROUP, Resampler
from dpcomp.bench.results import mean_or_none
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import Figures, Problem, Scores, content_key, seeded
from dpcomp.privacy.guarantees import Allowance
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.tasks.labelled.marked_records import MarkedRecords, deal, spread
from dpcomp.tasks.resampling import leakage
from dpcomp.tasks.resampling.learners import error_rate, seconds_to_learn

_AVERAGED = (
    "dapl",
    "membership_auc",
    "error_resampled",
    "error_original",
    "error_alone",
    "withheld",
)
_CLASS_DAPL = "dapl_of_class_"


def class_dapl(label: int) -> str:
    return f"{_CLASS_DAPL}{label}"


@dataclass(frozen=True, eq=False)
class Sample:
    train: Records
    test: Records
    sites: Ints
    """Of each training record."""

    @functools.cached_property
    def groups(self) -> list[tuple[int, Ints]]:
        """The class and the records of each group that is large enough to be resampled."""
        keys = self.sites * self.train.classes + self.train.labels
        order = keys.argsort(kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return [(int(self.train.labels[run[0]]), run) for run in runs if len(run) >= LEAST_GROUP]

    @property
    def withheld(self) -> int:
        return len(self.train) - sum(len(members) for _, members in self.groups)


@dataclass(frozen=True, eq=False)
class ResamplingProblem(Problem):
    """`sites` and `learner` are conditions."""

    task_name = "resampling"
    samples = None

    source: MarkedRecords
    test_share: float
    """Unused where the source has a split of its own."""
    sites: int = 1
    learner: str = "knn"

    @functools.cached_property
    def key(self) -> str:
        return content_key(self._split_key, self.sites, self.learner)

    @property
    def _split_key(self) -> str:
        return content_key(self.source.key, self.source.is_test is None and self.test_share)

    @property
    def spans(self) -> Floats:
        return np.array([each.hi - each.lo for each in self.source.records.attributes])

    def to_bytes(self) -> bytes:
        return self.source.to_bytes(test_share=self.test_share)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        source, facts = MarkedRecords.from_bytes(stored)
        return cls(source, **facts)

    def declined_by(self, algorithm: Algorithm) -> str | None:
        return None

    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        attributes, records = len(self.spans), len(self.source.records)
        measuring = 2e-3 * self.source.records.classes + records * (6e-6 + 1e-6 * attributes)
        # It learns from the release, from all the real records, and from one site's.
        return measuring + 2.5 * seconds_to_learn(self.learner, records, attributes)

    def sample(self, seed: int, number: int) -> Sample:
        """The split is the same for every number of sites, so that they are compared in pairs."""
        marked, rng = self.source, seeded(content_key(self._split_key, int(seed)), number)
        is_test = marked.is_test
        if is_test is None:
            size = len(marked.records)
            count = min(max(1, round(self.test_share * size)), size - 1)
            is_test = spread(marked.records.labels, count, rng)
        train, test = marked.take(np.flatnonzero(~is_test)), marked.take(np.flatnonzero(is_test))
        sites = deal(train.records.labels, self.sites, rng) if train.sites is None else train.sites
        return Sample(train.records, test.records, sites)

    def release(self, algorithm: Algorithm, sample: Sample, coins: np.random.Generator) -> Records:
        """All that the sites send."""
        if not (groups := sample.groups):
            raise TrialError(f"no site has {LEAST_GROUP} training records of one class")
        points, resampler = sample.train.values.T, _as_resampler(algorithm)
        sent = [resampler.resample(points[members], self.spans, coins) for _, members in groups]
        labels = np.repeat([label for label, _ in groups], [len(each) for each in sent])
        return replace(sample.train, values=np.concatenate(sent).T, labels=labels)

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> list[Floats]:
        sample = self.sample(0, 0)
        return [self.release(algorithm, sample, stream.coins).values for stream in noise]

    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        drawn, (stream,) = self.sample(seed, sample), noise
        released = self.release(algorithm, drawn, stream.coins)
        with learning():
            resampled = error_rate(self.learner, released, drawn.test)
            (original,) = _error_without_resampling(replace(self, sites=1), seed, sample, False)
            has_sites = len(np.unique(drawn.sites)) > 1
            (alone,) = _error_without_resampling(self, seed, sample, has_sites)
            leaked = self._leakage(_as_resampler(algorithm), drawn, released, stream.coins)
        scores = {
            "phi": resampled - original,
            "error_resampled": resampled,
            "error_original": original,
            "error_alone": alone,
            "withheld": drawn.withheld,
        }
        return {name: np.array([score], float) for name, score in (scores | leaked).items()}

    def _leakage(
        self, resampler: Resampler, sample: Sample, released: Records, coins: np.random.Generator
    ) -> dict[str, float]:
        """Each measure is taken class by class, and averaged by the records that were resampled."""
        points, scale = sample.train.values.T, released.values.std(axis=1)
        scale[scale == 0] = 1
        groups, scores = sample.groups, {}
        measured: dict[str, list[tuple[float, int]]] = {"dapl": [], "membership_auc": []}
        for label in np.unique(released.labels).tolist():
            own = [members for each, members in groups if each == label]
            members, sizes = points[np.concatenate(own)], [len(each) for each in own]
            pooled = points[sample.train.labels == label]
            if (distance := leakage.dapl(resampler, pooled, sizes, self.spans, coins)) is not None:
                scores[class_dapl(label)] = distance
                measured["dapl"].append((distance, len(members)))
            if len(outsiders := sample.test.values.T[sample.test.labels == label]):
                sent = released.values.T[released.labels == label]
                auc = leakage.membership_auc(
                    sent / scale, members / scale, outsiders / scale, coins
                )
                measured["membership_auc"].append((auc, len(members)))
        for name, pairs in measured.items():
            if pairs:
                values, weights = zip(*pairs, strict=True)
                scores[name] = float(np.average(values, weights=weights))
        return scores

    @classmethod
    def summarise(cls, scores: Scores) -> Figures:
        by_class = [name for name in scores if name.startswith(_CLASS_DAPL)]
        by_class.sort(key=lambda name: int(name.removeprefix(_CLASS_DAPL)))
        return {name: mean_or_none(scores[name]) for name in [*_AVERAGED, *by_class]}

    @classmethod
    def columns(cls, label: str) -> dict[str, Any]:
        name, given = registry.split_label(label)
        if name != "kde":
            return {"resampler": label, "kernel": None, "bandwidth": None}
        bandwidth = float(given["bandwidth"]) if "bandwidth" in given else None
        return {"resampler": name, "kernel": given.get("kernel"), "bandwidth": bandwidth}

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        for module in ("naive_bayes", "neighbors", "neural_network"):
            importlib.import_module(f"sklearn.{module}")
        with learning():
            pass


@prepared
def _error_without_resampling(
    problem: ResamplingProblem, seed: int, number: int, apart: bool
) -> Floats:
    """After training on real records: one site's if `apart`, with sites taking turns, or all."""
    sample = problem.sample(seed, number)
    train = sample.train
    if apart:
        present = np.unique(sample.sites)
        train = train.take(np.flatnonzero(sample.sites == present[number % len(present)]))
    return np.array([error_rate(problem.learner, train, sample.test)])


def _as_resampler(algorithm: Algorithm) -> Resampler:
    if not isinstance(algorithm, Resampler):
        raise TypeError(f"{algorithm.name} is not a Resampler")
    return algorithm
