"""Rows of results, with what a table or a figure must know about them."""

from collections.abc import Sequence
from dataclasses import dataclass

from dpcomp.bench.results import Row, best_choices, best_first, epsilon_of
from dpcomp.bench.standing import BEST, CLOSE
from dpcomp.bench.task import Task
from dpcomp.errors import InputError
from dpcomp.export import entry_name, figure_text
from dpcomp.privacy.targets import Target


class Bold(str):
    """A cell that stands out."""


@dataclass(frozen=True)
class Frontier:
    """A run: each line is an algorithm under some conditions, along the levels of privacy."""

    rows: Sequence[Row]
    task: Task
    target: Target
    conditions: Sequence[str]

    @property
    def along(self) -> str | None:
        """Without a guarantee, a condition takes the place of the level."""
        if any(map(epsilon_of, self.rows)):
            return None
        return next((x for x in self.conditions if isinstance(self.rows[0].get(x), int)), "trials")

    @property
    def x_title(self) -> str:
        return self.along or self.target.symbol

    def lines(self) -> dict[str, dict[float, Row]]:
        """The best at the first level comes first. Each algorithm has its best cap."""
        rows, along = self.rows, self.along
        if "cap" in self.conditions:
            rows = best_choices(self.task, rows, "cap")
        varied = [
            name
            for name in self.conditions
            if name not in ("cap", "post", along) and len({row.get(name) for row in rows}) > 1
        ]
        lines: dict[str, dict[float, Row]] = {}
        for row in best_first(self.task, rows):
            name = ", ".join([entry_name(row), *(f"{x} {row.get(x)}" for x in varied)])
            level = row[along] if along else self.target.level(epsilon_of(row))
            line = lines.setdefault(name + " †" * bool(row["unranked"]), {})
            if line.setdefault(level, row) is not row:
                raise InputError(f"{name} has two rows at {level:g}. Give one result at a time.")
        return lines

    def cells(self) -> list[list[str]]:
        lines = self.lines()
        levels = sorted({level for line in lines.values() for level in line})
        header = ["Algorithm", *(f"{self.x_title} = {level:g}" for level in levels)]
        return [
            header,
            *([name, *(self._cell(x.get(at)) for at in levels)] for name, x in lines.items()),
        ]

    def _cell(self, row: Row | None) -> str:
        if not row or (mean := row[f"{self.task.ranked_by}_mean"]) is None:
            return "–"
        margin = row[f"{self.task.ranked_by}_margin"]
        text = figure_text(mean) + ("" if margin is None else f" ± {figure_text(margin)}")
        is_best = row["standing"] in (BEST, CLOSE) or (row["competitive"] and not row["standing"])
        return Bold(text) if is_best else text

    @property
    def caption(self) -> str:
        trials = sorted({row["trials"] for row in self.rows if row["trials"]} or {0})
        counts = " to ".join(f"{each:,}" for each in dict.fromkeys([trials[0], trials[-1]]))
        sentences = [
            f"{self.task.score_words.axis}, with 95% margins, from {counts} trials each.",
            self.target.delta and f"δ = {self.target.delta:g}.",
            "Bold: the best, and those close to it.",
            any(row.get("cap") for row in self.rows)
            and "Each has its best cap on a person's rows.",
            any(row["unranked"] for row in self.rows) and "†: not ranked.",
        ]
        return " ".join(each for each in sentences if isinstance(each, str))


@dataclass(frozen=True)
class Board:
    """A leaderboard, best first."""

    rows: Sequence[Row]
    task: Task
    name: str

    def cells(self) -> list[list[str]]:
        if other := self.task.traded_against:
            score = self.task.ranked_by
            lines = (
                [
                    "yes" * bool(x["pareto"]),
                    x["algorithm"],
                    *(figure_text(x[key]) for key in (f"{score}_mean", other)),
                ]
                for x in self.rows
            )
            return [["Pareto set", "Algorithm", score, other.replace("_", " ")], *lines]
        return [["Rank", "Algorithm", "Regret", "95% interval"], *map(_by_regret, self.rows)]

    @property
    def caption(self) -> str:
        if self.task.traded_against:
            return f"The benchmark {self.name}. Lower is better in both figures."
        return (
            f"The benchmark {self.name}. Regret is an error over the lowest in the same case, as a "
            "geometric mean over the cases. Ranks marked = are tied."
        )


def _by_regret(row: Row) -> list[str]:
    if row["unranked"]:
        return ["–", row["algorithm"], "–", "–"]
    regret = f"{row['regret']:,.2f}"
    interval = f"{row['regret_low']:,.2f}–{row['regret_high']:,.2f}"
    place = f"{row['rank']:.0f}" + "=" * bool(row["tied"])
    return [place, row["algorithm"], Bold(regret) if row["rank"] == 1 else regret, interval]


Sheet = Frontier | Board
