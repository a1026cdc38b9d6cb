"""A run that is planned: its trials, and what to say and to store about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.bench.plan import Plan, Resolve
from dpcomp.bundled.table_examples import TableExample
from dpcomp.planning.sources import Data
from dpcomp.wording import PublicNote


@dataclass(frozen=True)
class RunContext:
    """What planning needs beside the options."""

    data: Data
    example: TableExample | None = None
    """If the data is a labelled table that comes with DPComp."""
    resolve: Resolve = registry.resolve
    with_companions: bool = False
    """Whether to plan a dashboard's further figures too."""


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    plan: Plan
    options: Any
    companions: Mapping[str, Plan] = field(default_factory=dict)
    """The plans behind a dashboard's further figures, by what each one varies."""
    cautions: Sequence[str] = ()
    """Notes on whom the guarantee protects, which come before any other."""

    @property
    def headline(self) -> str:
        """What the trials meet, in one line."""
        raise NotImplementedError

    @property
    def notes(self) -> list[str]:
        of_plan = map(PublicNote, self.plan.notes)
        return [*self.cautions, *self.options.notes, *self.data_notes, *of_plan]

    @property
    def data_notes(self) -> Sequence[str]:
        raise NotImplementedError

    @property
    def stored_options(self) -> dict[str, Any]:
        """As JSON, which the task's options read back."""
        texts = {name: text for name, text in self.options.texts.items() if text}
        return texts | {"algorithms": list(self.plan.algorithms)}

    @property
    def details(self) -> dict[str, Any]:
        """What the task's pages need, as JSON. They are public once the experiment is."""
        return {}
