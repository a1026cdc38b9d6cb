"""Who is best at each level of privacy, as a page's table shows it."""

from collections.abc import Sequence

from dpcomp.bench.results import Row, best_first, epsilon_of
from dpcomp.bench.standing import BEST, CLOSE, UNDECIDED
from dpcomp.bench.task import Task


def leaders(rows: Sequence[Row], task: Task) -> list[Row]:
    """The best row at each epsilon, with the `close` and the `undecided` ones, in order."""
    ranked = best_first(task, [row for row in rows if row["standing"]])

    def beside(best: Row, standing: str) -> list[Row]:
        level = epsilon_of(best)
        return [row for row in ranked if (row["standing"], epsilon_of(row)) == (standing, level)]

    bests = sorted((row for row in ranked if row["standing"] == BEST), key=epsilon_of)
    return [best | {name: beside(best, name) for name in (CLOSE, UNDECIDED)} for best in bests]
