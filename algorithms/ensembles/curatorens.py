from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ensembles.common.base import CodedScheme, Releases
from dpcomp.algorithms.ensembles.common.codes import delta
from dpcomp.algorithms.ensembles.common.decoding import distances, nearest
from dpcomp.algorithms.ensembles.common.learners import Cells, binary_outputs, sides
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream


@dataclass(frozen=True, kw_only=True)
class CuratorEns(CodedScheme):
    """The curator makes the binary problems (Sazonova and Matwin, Trans. on Data Privacy, 2014).

    Each column of the code gets a two-class release of its own at ε/Δ, where Δ is the most
    non-zero entries in any row. A record enters only the columns in which its class's row is not
    zero, and leaves the others' input as it was, so it loses at most Δ · ε/Δ. The code does not
    depend on the records, and a column is released even if it has none.
    """

    name = "curatorens"
    summary = "One release for each binary problem, each with a share of ε."
    citation = "Sazonova and Matwin, Transactions on Data Privacy, 2014"

    def publish(self, records: Records, budget: Budget, stream: Stream) -> Releases:
        code = self.draw_code(records.classes, stream)
        each = budget.spend_rest("releases") / delta(code)
        tables = [
            self.publisher.publish(records.relabelled(sides(column), 2), Budget(each), stream)
            for column in code.T
        ]
        return Releases(tables, code, delta(code), is_by_column=True)

    def predict(self, releases: Releases, values: Floats, coins: np.random.Generator) -> Ints:
        assert releases.code is not None
        outputs = (
            binary_outputs(self.learner, Cells(table.cut), table.counts)[table.cut.cell_of(values)]
            for table in releases.tables
        )
        return nearest(distances(releases.code, outputs, self.decoding), coins)

    def passes(self, classes: int) -> float:
        share = {"1-1": 2 / classes, "sparse": 1 - self.zeros}.get(self.code, 1)
        return share * self.classifiers(classes)
