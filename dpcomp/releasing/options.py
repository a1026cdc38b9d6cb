"""The options of a release and of its ledger. None takes a seed."""

from typing import Self

import pydantic

from dpcomp.algorithms.marginals.common.workloads import MAX_WAYS, WAYS, tables_text
from dpcomp.algorithms.ranges.common.post import METHODS, WHOLE
from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.bench.options import Options, column, option
from dpcomp.errors import InputError
from dpcomp.planning.common_options import parse_columns, parse_delta
from dpcomp.planning.table_options import SchemaOptions
from dpcomp.privacy.targets import USUAL_DELTA
from dpcomp.tables.schema import REVIEWED

MOST_EPSILON, MOST_DELTA = 1000, 1e-3
_LEAST_FOR_A_ROW = 1e-4
"""It bounds the noise, and so the sums that `exact.py` must trust floats with."""


def _parse_delta(given: object) -> float:
    if (delta := parse_delta(given)) > MOST_DELTA:
        raise InputError(
            f"δ lets ε fail now and then. Keep it to {MOST_DELTA:g} or far less, as in 1e-9."
            f"such as {USUAL_DELTA:g}."
        )
    return delta


class ReleaseOptions(SchemaOptions):
    columns: str | tuple[str, ...] = option(
        (),
        "One or two columns to count. With --synthetic or --ways, any of the schema's, or all.",
        shape="A[,B]",
        parse=parse_columns,
    )
    tables: str | None = option(
        None,
        "Tables that add up, as in age*sex,sex*region. With --synthetic, those that matter most.",
        shape="A*B,...",
        parse=tables_text,
    )
    synthetic: bool = option(False, "Release made-up rows that look like the real ones.")
    epsilon: float | None = option(
        None, "What this release spends. Smaller is more private.", shape="E", high=MOST_EPSILON
    )
    delta: float | None = option(
        None,
        "It lets ε fail in rare cases. Only Gaussian noise spends it.",
        shape="D",
        unset=f"{USUAL_DELTA:g} if the algorithm needs one",
        parse=_parse_delta,
    )
    algorithm: str | None = option(
        None,
        "A listed algorithm.",
        unset="auto, or identity for categories; laplace for tables, or gaussian with a δ; aim for "
        "synthetic rows",
    )
    post: str = option(WHOLE, "Post-processing. whole gives counts from 0 up.", among=METHODS)
    workload: str | None = option(None, "The ranges that matter to auto.", among=STANDARD)
    ways: int | None = option(
        None,
        "Every table of so many of the columns. Synthetic rows are fitted to those.",
        shape="K",
        unset=f"{WAYS}, with --synthetic",
        low=1,
        high=MAX_WAYS,
    )
    person: str | None = column("Protect all of a person's rows together. It needs a cap.")
    cap: int | None = option(
        None, "The most rows to keep of each person.", shape="K", low=1, high=10**6
    )
    ledger: str | None = option(None, "The budget to pay from.", shape="FILE")
    out: str | None = option(None, "A new folder for the release.", shape="DIR")
    dry_run: bool = option(False, "Check the options and the file, and spend nothing.")

    @pydantic.model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.schema:
            raise InputError(
                "A release needs a schema, as bounds and categories that are read from the data "
                "are not private. dpcomp schema drafts one for you to review."
            )
        if self.schema.is_draft:
            raise InputError(
                "This schema is a draft that was read from the data, so it is not private. Put in "
                f'the categories and bounds that are public, and then set "{REVIEWED}" to true.'
            )
        if not (self.columns or self.tables or self.synthetic or self.ways) or (
            self.columns and self.tables
        ):
            raise InputError("Say what to release, with one of columns, tables and synthetic.")
        for name in ("epsilon", "ledger", "out"):
            if getattr(self, name) is None:
                raise InputError(f"Give a value for {name}. {self.declared()[name].help}")
        if bool(self.person) != bool(self.cap):
            raise InputError(
                "Give the person's column and a cap on their rows together. A cap that is read "
                "from the data is not private, so there is no default."
            )
        if (self.epsilon or 0) < (least := _LEAST_FOR_A_ROW * (self.cap or 1)):
            raise InputError(f"Give an epsilon of at least {least:g}, or all would be noise.")
        if self.ways and self.tables:
            raise InputError("Give the number of columns in each table, or name them. Not both.")
        return self


class LedgerOptions(Options):
    create: bool = option(False, "Make a new ledger.")
    epsilon: float | None = option(
        None, "The total of all releases.", shape="E", low=_LEAST_FOR_A_ROW, high=MOST_EPSILON
    )
    delta: float | None = option(
        None,
        "The total δ, as in 1e-6. Synthetic rows and Gaussian noise need one.",
        shape="D",
        parse=_parse_delta,
    )

    @pydantic.model_validator(mode="after")
    def _sets_a_total_once(self) -> Self:
        if self.create and not self.epsilon:
            raise InputError("Give the total epsilon of the new ledger.")
        if not self.create and (self.epsilon or self.delta):
            raise InputError("A ledger's total is set once, with create, and never changes.")
        return self
