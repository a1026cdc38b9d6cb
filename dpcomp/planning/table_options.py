"""The options that say what is public about a table, and whose rows it holds."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.options import Options, column, option
from dpcomp.bench.plan import Resolve
from dpcomp.bench.task import Conditions
from dpcomp.errors import InputError
from dpcomp.tables.people import MAX_ROWS, People

if TYPE_CHECKING:
    from dpcomp.tables.schema import Schema

STRICT = ":strict=true"
PERSON_REMEDY = "To protect all of their rows, name that column as the person."


def open_schema(given: Any) -> str | None:
    """Other text than JSON is a path on this machine, so the site never calls this."""
    if given is None or (isinstance(given, str) and given.lstrip()[:1] in ("{", "")):
        return given
    if not isinstance(given, str | os.PathLike):
        return json.dumps(given, default=str)
    from dpcomp.tables.schema import MAX_SCHEMA_BYTES

    try:
        with Path(given).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_SCHEMA_BYTES + 1).strip() or "{}"
    except OSError as error:
        raise InputError(f"Cannot open “{given}”: {error.strerror}.", "schema") from error


def _parse_schema(given: Any) -> "Schema":
    from dpcomp.tables.schema import read_schema  # It loads pandas.

    return read_schema(str(given))


class SchemaOptions(Options):
    schema: Any = option(
        None,
        "Each column's public categories or bins, as JSON. dpcomp schema drafts one.",
        label="Schema",
        shape="FILE",
        unset="read from the data",
        control="long text",
        parse=_parse_schema,
        spell=lambda schema: " ".join(map(str.strip, schema.text.splitlines())),
        open_file=open_schema,
    )


def schema_notes(schema: "Schema | None") -> list[str]:
    draft = "The schema is a draft that was read from the data, which is not private."
    return [draft] if schema and schema.is_draft else []


class PeopleOptions(Options):
    person: str | None = column(
        "The column that says whose row it is. All of a person's rows are then protected together.",
        label="Person",
        unset="none, so each row is protected alone",
        is_essential=True,
    )
    caps: tuple[int, ...] | None = option(
        None,
        "The most rows to keep of each person. A low cap loses rows, and a high one adds noise.",
        label="Caps on a person's rows",
        shape="K,L,...",
        unset="from one row to all",
        low=1,
        high=MAX_ROWS,
    )


def cap_conditions(options: PeopleOptions, people: People | None) -> Sequence[Conditions]:
    if people:
        return [{"cap": cap} for cap in sorted(options.caps or people.usual_caps())]
    if options.caps:
        raise InputError("A cap limits each person's rows. Name the person's column too.", "caps")
    return [{}]


def strict_label(task: str, label: str, resolve: Resolve) -> str:
    """The label of its mode that takes nothing as public, unless the user chose a mode."""
    algorithm: Algorithm = resolve(task, label)
    is_open = "strict" in algorithm.parameters and "strict" not in registry.split_label(label)[1]
    return label + STRICT * is_open
