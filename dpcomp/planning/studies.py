from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row
from dpcomp.errors import InputError


@dataclass(frozen=True)
class Request:
    run: Callable[[Plan], list[Row]]
    only: Sequence[str] = ()
    """The cases to run, or none for all."""
    trials: int | None = None
    """In place of each case's own number."""
    seed: int = 0
    folder: Path | None = None
    """It holds what the papers used and DPComp may not ship."""

    def chosen(self, cases: Collection[str]) -> list[str]:
        if unknown := [name for name in self.only if name not in cases]:
            raise InputError(f"There is no case “{unknown[0]}”. Choose from {', '.join(cases)}.")
        return [name for name in cases if name in (self.only or cases)]


@dataclass
class Report:
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    targets: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, table: str, **row: Any) -> None:
        self.tables.setdefault(table, []).append(row)

    def expect(self, case: str, target: str, measured: float, *, holds: bool) -> None:
        self.targets.append({"case": case, "target": target, "measured": measured, "holds": holds})
