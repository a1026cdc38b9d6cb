"""A draft schema, for the command and for Python."""

from typing import Any

from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import parse_columns
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.sources import open_source
from dpcomp.spelling import as_whole
from dpcomp.tables.histogram import MAX_CELLS, Histogram
from dpcomp.tables.schema import REVIEWED, Schema
from dpcomp.tables.schema_drafts import BINS, draft_schema

_TO_REVIEW = (
    "This draft was read from the data, so it is not private. Put in the categories and bounds "
    f'that are public knowledge, and then set "{REVIEWED}" to true.'
)


def drafted(
    source: Any, columns: Any, bins: Any, reading: Overrides | None
) -> tuple[Schema, list[str]]:
    """With its notes."""
    if isinstance(table := open_source(source, reading), Histogram):
        raise InputError("This data is counts already, so it needs no schema. Give a table.")
    with blame("bins"):
        most = BINS if bins is None else as_whole(bins, "The number of bins", 1, MAX_CELLS)
    with blame("columns"):
        names = table.find_all(parse_columns(columns)) if columns else ()
    schema, notes = draft_schema(table, names, most)
    return schema, [*notes, _TO_REVIEW]
