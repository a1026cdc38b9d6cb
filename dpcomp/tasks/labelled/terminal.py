"""The table that both commands on labelled tables print."""

import operator
from collections.abc import Mapping, Sequence

from dpcomp.bench.results import Row
from dpcomp.cli.output import print_notes, print_table
from dpcomp.cli.results import grouped_lines, standing_notes
from dpcomp.export import remarks_on, share_text


def print_groups(
    rows: Sequence[Row], groups: Sequence[str], names: Sequence[str], figures: Mapping[str, str]
) -> None:
    """Rows that agree in `groups` stand together, and `names` tell them apart."""
    alignment = ">" * len(groups) + "<" * len(names) + ">" * (len(figures) + 1) + "<"
    header = [*groups, *names, *figures, "trials", ""]
    has_rivals = len({row["algorithm"] for row in rows}) > 1

    def cells(row: Row) -> list[str]:
        place = (row[key] for key in (*groups, *names))
        return [
            *("" if value is None else str(value).removesuffix(".0") for value in place),
            *(_figure_text(key, row[key]) for key in figures.values()),
            f"{row['trials']:,}",
            remarks_on(row) if has_rivals or row["unranked"] else "",
        ]

    ordered = sorted(rows, key=operator.itemgetter(*groups))
    print_table(header, grouped_lines(ordered, groups, cells), alignment)
    print_notes(standing_notes(rows))


def _figure_text(key: str, value: float | None) -> str:
    return f"{round(value, 1):g}" if key == "delta" and value else share_text(value)
