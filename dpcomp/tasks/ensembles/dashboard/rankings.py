"""Which classification scheme wins, on each size of table and at each epsilon."""

from collections.abc import Sequence
from dataclasses import dataclass

from dpcomp.bench.results import Row, is_contender, varied_within
from dpcomp.tasks.ensembles.findings import cross_over
from dpcomp.tasks.ensembles.problem import EXTENT, PARAMETERS
from dpcomp.tasks.labelled.extent import Extent, WholeTable, words_apart
from dpcomp.tasks.labelled.words import option_words


@dataclass(frozen=True)
class Ranking:
    """Accuracies can be compared only on one table, so each size has its own."""

    extent: Extent
    rows: Sequence[Row]

    @property
    def baselines(self) -> Row:
        return max(self.rows, key=lambda row: row["trials"])

    @property
    def crossing(self) -> float | None:
        """To two digits, since it is read off between the epsilons that ran."""
        found = cross_over(self.rows)
        return found and float(f"{found:.2g}")

    @property
    def crossing_options(self) -> str:
        return str(next(row for row in self.rows if row["scheme"] == "clientens")["options"])

    @property
    def winners(self) -> list[list[Row]]:
        """At each epsilon, the best row of each scheme that is not shown worse, in order."""
        best: dict[float, dict[str, Row]] = {}
        for row in sorted(self.rows, key=lambda row: (row["epsilon"], -row["accuracy_mean"])):
            if is_contender(row):
                best.setdefault(row["epsilon"], {}).setdefault(row["scheme"], row)
        return [list(schemes.values()) for schemes in best.values()]


def described(rows: Sequence[Row], asked: Sequence[Row], table: WholeTable) -> list[Row]:
    """Each row with its `extent`, and words for what sets it apart: its `part` and `options`."""
    varied, extents = varied_within(asked, "scheme", list(PARAMETERS)), table.extents(asked)
    parts = words_apart(extents)
    return [
        row | {"extent": extent, "part": parts[extent], "options": option_words(row, varied)}
        for row in rows
        for extent in [table.under(row)]
    ]


def rankings(rows: Sequence[Row]) -> list[Ranking]:
    """Of described rows. Where two sizes leave the same records, the first stands for both."""
    groups: dict[Extent, list[Row]] = {}
    for row in rows:
        group = groups.setdefault(row["extent"], [])
        if not group or all(row.get(name) == group[0].get(name) for name in EXTENT):
            group.append(row)
    return [Ranking(extent, members) for extent, members in groups.items()]
