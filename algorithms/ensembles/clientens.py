from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ensembles.common.base import CodedScheme, Releases
from dpcomp.algorithms.ensembles.common.decoding import distances, nearest
from dpcomp.algorithms.ensembles.common.learners import Cells, binary_outputs
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream


@dataclass(frozen=True, kw_only=True)
class ClientEns(CodedScheme):
    """The client builds the ensemble (Sazonova and Matwin, Transactions on Data Privacy, 2014).

    All of epsilon goes to one release with every class. The binary problems are sums of its
    counts, which is post-processing.
    """

    name = "clientens"
    summary = "One release with all classes, from which the client makes the binary problems."
    citation = "Sazonova and Matwin, Transactions on Data Privacy, 2014"

    def publish(self, records: Records, budget: Budget, stream: Stream) -> Releases:
        table = self.publisher.publish(records, Budget(budget.spend_rest("release")), stream)
        return Releases([table], self.draw_code(records.classes, stream))

    def predict(self, releases: Releases, values: Floats, coins: np.random.Generator) -> Ints:
        (table,), code = releases.tables, releases.code
        assert code is not None
        cells = Cells(table.cut)
        outputs = (
            binary_outputs(self.learner, cells, table.counts @ np.stack([signs < 0, signs > 0], 1))
            for signs in code.T
        )
        return nearest(distances(code, outputs, self.decoding)[:, table.cut.cell_of(values)], coins)
