import functools
import itertools
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.compiled import kernel
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Cut, Published
from dpcomp.algorithms.records import Edges, Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream


@dataclass(frozen=True, kw_only=True)
class DiffGen(Publisher):
    """Top-down specialisation (Mohammed, Chen, Fung and Yu, KDD 2011).

    With A numeric attributes and h specialisations, ε/2 is cut into A + 2h equal steps. Each step
    is one exponential mechanism on a score that a record changes by at most 1: the sum, over a
    node's children, of the largest class count. A steps draw the roots' split points. Each round
    then spends one step to choose a node, and one on its children's split points, which share it
    because they hold disjoint records. The other ε/2 pays for Laplace noise on every count.
    """

    name = "diffgen"
    summary = "Refines the attributes that best separate the classes, then adds noise to counts."
    citation = "Mohammed, Chen, Fung and Yu, KDD 2011"

    def publish(self, records: Records, budget: Budget, stream: Stream) -> Published:
        edges = [{attribute.lo, attribute.hi} for attribute in records.attributes]
        met_limit = False
        if self.specializations:
            met_limit = self._specialise(edges, records, budget, stream)
        cut = Cut(records.attributes, tuple(np.array(sorted(each), float) for each in edges))
        epsilon = budget.spend("counts", budget.epsilon / 2)
        return Published(cut, self.noisy_counts(records, cut, epsilon, stream), met_limit)

    def _specialise(
        self, edges: list[set[float]], records: Records, budget: Budget, stream: Stream
    ) -> bool:
        """Add to `edges`, and return whether the limit on cells was met."""
        numeric = sum(attribute.is_numeric for attribute in records.attributes)
        step = budget.epsilon / (2 * (numeric + 2 * self.specializations))
        if numeric:
            budget.spend("first split points", numeric * step)
        splitters = [
            (_NumberSplitter if attribute.is_numeric else _CategorySplitter)(records, index)
            for index, attribute in enumerate(records.attributes)
        ]
        candidates = [
            split
            for splitter, root in zip(splitters, records.attributes, strict=True)
            if (split := splitter.split(root.lo, root.hi, step, stream))
        ]
        cells = 1
        for round_ in range(self.specializations):
            if not candidates:
                break
            budget.spend(f"round {round_}", 2 * step)
            scores = np.array([split.score for split in candidates])
            chosen = candidates.pop(stream.pick(scores * step / 2))
            refined = edges[chosen.attribute].union(chosen.edges)
            cells = cells // (len(edges[chosen.attribute]) - 1) * (len(refined) - 1)
            if cells > self.max_cells:
                return True
            edges[chosen.attribute] = refined
            candidates += [
                split
                for lo, hi in itertools.pairwise(chosen.edges)
                if (split := splitters[chosen.attribute].split(lo, hi, step, stream))
            ]
        return False

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        _split_scores(np.zeros(1), np.zeros(1, np.int64), 2, 0.0, 1.0)


@dataclass(frozen=True)
class _Split:
    """A node of the cut, with the children that would replace it."""

    attribute: int
    edges: Edges
    score: float


class _CategorySplitter:
    def __init__(self, records: Records, index: int) -> None:
        self._index, self._attribute = index, records.attributes[index]
        entries = (records.values[index].astype(np.int64) + 1) * records.classes + records.labels
        counts = np.bincount(entries, minlength=(int(self._attribute.hi) + 1) * records.classes)
        self._below = counts.reshape(-1, records.classes).cumsum(axis=0)

    def split(self, lo: float, hi: float, epsilon: float, stream: Stream) -> _Split | None:
        if not (edges := self._attribute.children.get((lo, hi))):
            return None
        counts = np.diff(self._below[np.array(edges, np.int64)], axis=0)
        return _Split(self._index, edges, float(counts.max(axis=1).sum()))


class _NumberSplitter:
    def __init__(self, records: Records, index: int) -> None:
        self._index, self._classes, self._top = index, records.classes, records.attributes[index].hi
        self._values, self._labels = records.sorted_by(index)

    def split(self, lo: float, hi: float, epsilon: float, stream: Stream) -> _Split | None:
        first = self._values.searchsorted(lo)
        end = len(self._values) if hi == self._top else self._values.searchsorted(hi)
        edges, scores = _split_scores(
            self._values[first:end], self._labels[first:end], self._classes, float(lo), float(hi)
        )
        point = stream.pick_point(edges, scores * (epsilon / 2))
        # Only rounding puts a point on an end, and then there is nothing left to split.
        if not lo < point < hi:
            return None
        return _Split(self._index, (lo, point, hi), float(scores[edges.searchsorted(point) - 1]))


@kernel
def _split_scores(
    values: Floats, labels: Ints, classes: int, lo: float, hi: float
) -> tuple[Floats, Floats]:
    """The edges of the gaps between sorted values, and the score of a split in each gap."""
    above = np.zeros(len(values) + 1)
    counts = np.zeros(classes)
    for i in range(len(values) - 1, -1, -1):
        counts[labels[i]] += 1
        above[i] = max(above[i + 1], counts[labels[i]])
    edges, scores = np.empty(len(values) + 2), np.empty(len(values) + 1)
    edges[0], gaps, below = lo, 0, 0.0
    counts[:] = 0
    for i in range(len(values) + 1):
        value = values[i] if i < len(values) else hi
        if value > edges[gaps]:
            scores[gaps] = below + above[i]
            gaps += 1
            edges[gaps] = value
        if i < len(values):
            counts[labels[i]] += 1
            below = max(below, counts[labels[i]])
    return edges[: gaps + 1], scores[:gaps]
