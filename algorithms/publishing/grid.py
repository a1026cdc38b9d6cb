import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Cut, Published
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Stream


@dataclass(frozen=True, kw_only=True)
class NoisyGrid(Publisher):
    """The Laplace mechanism on a fixed grid (Dwork, McSherry, Nissim and Smith, TCC 2006).

    The attributes take turns: a number gets one more equal interval, and a taxonomy opens its
    next node. That looks at no record, so all of epsilon goes to the counts, of which a record
    changes one by 1.
    """

    name = "grid"
    summary = "Adds noise to the counts of a grid that ignores the data."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"

    def publish(self, records: Records, budget: Budget, stream: Stream) -> Published:
        edges = [np.array([each.lo, each.hi], float) for each in records.attributes]
        rounds = itertools.zip_longest(*map(_ever_finer, records.attributes))
        turns = (turn for each in rounds for turn in enumerate(each) if turn[1] is not None)
        met_limit = False
        for index, finer in itertools.islice(turns, self.specializations):
            refined = [*edges[:index], finer, *edges[index + 1 :]]
            if met_limit := math.prod(len(each) - 1 for each in refined) > self.max_cells:
                break
            edges = refined
        cut = Cut(records.attributes, tuple(edges))
        counts = self.noisy_counts(records, cut, budget.spend_rest("counts"), stream)
        return Published(cut, counts, met_limit)


def _ever_finer(attribute: Attribute) -> Iterator[Floats]:
    if attribute.is_numeric:
        for points in itertools.count(3):
            yield np.linspace(attribute.lo, attribute.hi, points)
    edges: set[float] = set()
    # A parent is wider than its children, so it is opened before them.
    for node in sorted(attribute.taxonomy or (), key=lambda node: node[0] - node[-1]):
        edges.update(node)
        yield np.array(sorted(edges), float)
