"""The table that both commands on labelled tables print."""

import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence

from dpcomp.bench.results import Row
from dpcomp.cli.output import print_table
from dpcomp.export import share_text


def varies(rows: Sequence[Row], key: str) -> bool:
    return len({row[key] for row in rows}) > 1


def print_groups(
    rows: Sequence[Row], groups: Sequence[str], names: Sequence[str], figures: Mapping[str, str]
) -> None:
    """Rows that agree in `groups` stand together, and `names` tell them apart."""
    alignment = ">" * len(groups) + "<" * len(names) + ">" * (len(figures) + 1) + "<"
    header = [*groups, *names, *figures, "trials", ""]
    print_table(header, _lines(rows, groups, names, figures), alignment)


def _lines(
    rows: Sequence[Row], groups: Sequence[str], names: Sequence[str], figures: Mapping[str, str]
) -> Iterator[list[str]]:
    has_rivals, group_of = varies(rows, "algorithm"), operator.itemgetter(*groups)
    for _, group in itertools.groupby(sorted(rows, key=group_of), key=group_of):
        yield []
        for row in group:
            remark = "competitive" if row["competitive"] and has_rivals else ""
            place = (row[key] for key in (*groups, *names))
            yield [
                *("" if value is None else str(value).removesuffix(".0") for value in place),
                *(_figure_text(key, row[key]) for key in figures.values()),
                f"{row['trials']:,}",
                f"not ranked: {row['unranked']}" if row["unranked"] else remark,
            ]


def _figure_text(key: str, value: float | None) -> str:
    return f"{round(value, 1):g}" if key == "delta" and value else share_text(value)
