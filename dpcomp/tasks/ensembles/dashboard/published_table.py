"""A table that one classification trial published, run again from its seed and put into words."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dpcomp.algorithms.ensembles.common.base import Releases
from dpcomp.algorithms.ensembles.common.direct import DirectClassifier
from dpcomp.algorithms.publishing.common.table import Published
from dpcomp.bundled.table_examples import synthetic_names
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, number_in, shown_or_refused
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tables.taxonomy import Tree
from dpcomp.tasks.ensembles.problem import EnsembleProblem
from dpcomp.tasks.labelled.pages import features_of


@dataclass(frozen=True, eq=False)
class PublishedTable:
    trial: Trial
    number: int
    among: int
    published: Published
    features: Mapping[str, Tree | None]
    classes: Sequence[str]

    @property
    def attributes(self) -> list[str]:
        """Those that the table tells apart at all."""
        names = list(self.features)
        return [names[index] for index in self.published.cut.shape]

    def rows(self, cells: Ints) -> list[list[str | int]]:
        cut, trees = self.published.cut, list(self.features.values())
        columns = []
        for index, intervals in cut.intervals_of(cells).items():
            texts = _interval_texts(cut.edges[index], trees[index])
            columns.append([texts[interval] for interval in intervals])
        counts = self.published.counts[cells].astype(int).T.tolist()
        return [list(row) for row in zip(*columns, *counts, strict=True)]


def replay_table(experiment: Experiment, asked: Mapping[str, str]) -> PublishedTable:
    trial = find_trial(experiment, asked)
    if isinstance(classifier := trial.setting.algorithm, DirectClassifier):
        raise InputError(f"{classifier.summary} So it has no table to show.")
    releases, problem = _replay(trial), trial.setting.posed
    assert isinstance(problem, EnsembleProblem)
    if problem.shape:
        features = dict.fromkeys(synthetic_names(problem.extent[1]))
        classes = [str(label + 1) for label in range(problem.extent[0])]
    else:
        features = features_of(experiment)
        classes = [experiment.details["classes"][label] for label in problem.kept_classes]
    number = number_in(asked, "table", len(releases.tables)) or 1
    if releases.code is not None and releases.is_by_column:
        signs = list(zip(classes, releases.code[:, number - 1], strict=True))
        classes = [" | ".join(name for name, sign in signs if sign == side) for side in (-1, 1)]
    published = releases.tables[number - 1]
    return PublishedTable(trial, number, len(releases.tables), published, features, classes)


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> Releases:
    setting, (stream,) = trial.setting, trial.noise
    assert isinstance(setting.posed, EnsembleProblem)
    with shown_or_refused():
        train, _ = setting.posed.split(setting.seed, trial.number - 1)
        return setting.posed.release(setting.algorithm, setting.epsilon, train, stream)


def _interval_texts(edges: Floats, tree: Tree | None) -> list[str]:
    if tree:
        return [tree.name_of(lo, hi) for lo, hi in itertools.pairwise(edges)]
    digits = next((n for n in range(6, 17) if len({f"{e:.{n}g}" for e in edges}) == len(edges)), 17)
    ends = [f"{edge:.{digits}g}" for edge in edges]
    texts = [f"[{lo}, {hi})" for lo, hi in itertools.pairwise(ends)]
    return [*texts[:-1], f"{texts[-1][:-1]}]"]
