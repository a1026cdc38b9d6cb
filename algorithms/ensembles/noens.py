from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ensembles.common.base import Releases, Scheme
from dpcomp.algorithms.ensembles.common.decoding import nearest
from dpcomp.algorithms.ensembles.common.learners import Cells, class_weights
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream


@dataclass(frozen=True, kw_only=True)
class NoEns(Scheme):
    """The control of Sazonova and Matwin (Transactions on Data Privacy, 2014): no ensemble.

    All of epsilon goes to one release with every class. The tree is post-processing.
    """

    name = "noens"
    summary = "One release with all classes, and one multiclass tree."
    citation = "Sazonova and Matwin, Transactions on Data Privacy, 2014"

    def publish(self, records: Records, budget: Budget, stream: Stream) -> Releases:
        whole = Budget(budget.spend_rest("release"))
        return Releases([self.publisher.publish(records, whole, stream)])

    def predict(self, releases: Releases, values: Floats, coins: np.random.Generator) -> Ints:
        (table,) = releases.tables
        weights = class_weights(Cells(table.cut), table.counts)
        return nearest(-weights[table.cut.cell_of(values)].T, coins)
