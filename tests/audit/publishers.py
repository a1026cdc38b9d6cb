"""Small publishers, broken and correct."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Cut, Published


def halves(records, index):
    attribute = records.attributes[index]
    if attribute.is_numeric:
        return [(attribute.lo + attribute.hi) / 2]
    return list(attribute.children.get((attribute.lo, attribute.hi), ())[1:-1])


def first_two_halved(records, index):
    return halves(records, index) if index < 2 else []


def at_the_median(records, index):
    if index or not records.attributes[0].is_numeric or not len(records):
        return first_two_halved(records, index)
    return [np.median(records.values[0])]


def most_varied_halved(records, index):
    chosen = records.values.std(axis=1).argmax() if len(records) else 0
    return halves(records, index) if index == chosen else []


def finer_with_more_records(records, index):
    return halves(records, index) if index < min(len(records), 2) else []


def noisy(counts, epsilon, rng):
    return (counts + rng.laplace(0, 1 / epsilon, counts.shape)).round().clip(min=0)


@dataclass(frozen=True, kw_only=True)
class Simple(Publisher):
    name = "simple"

    inner_edges: Callable = first_two_halved
    perturb: Callable = noisy
    count_is_public: bool = False

    @property
    def public(self):
        return ("record count",) if self.count_is_public else ()

    def publish(self, records, budget, stream):
        edges = tuple(
            np.array([each.lo, *self.inner_edges(records, index), each.hi], float)
            for index, each in enumerate(records.attributes)
        )
        cut = Cut(records.attributes, edges)
        counts = np.zeros((cut.cells, records.classes))
        np.add.at(counts, (cut.cell_of(records.values), records.labels), 1)
        return Published(cut, self.perturb(counts, budget.epsilon, stream.coins))


BROKEN = {
    "no noise": Simple(perturb=lambda counts, e, rng: counts),
    "half the noise": Simple(perturb=lambda counts, e, rng: noisy(counts, 2 * e, rng)),
    "empty cells left out": Simple(
        perturb=lambda counts, e, rng: noisy(counts, e, rng) * (counts > 0)
    ),
    "absent classes left out": Simple(
        perturb=lambda counts, e, rng: noisy(counts, e, rng) * counts.any(axis=0)
    ),
    "a split at the true median": Simple(inner_edges=at_the_median),
    "an attribute chosen for free": Simple(inner_edges=most_varied_halved),
    "a depth from the true record count": Simple(inner_edges=finer_with_more_records),
    "a public count and a third of the noise": Simple(
        perturb=lambda counts, e, rng: noisy(counts, 3 * e, rng), count_is_public=True
    ),
}
NOISE_ON_TINY_TABLES_ONLY = Simple(
    perturb=lambda counts, e, rng: counts if counts.sum() > 1000 else noisy(counts, e, rng)
)
