"""Inserting tens of thousands of rows in a fraction of a second.

SQLite has one writer at a time, and the ORM's `bulk_create` would keep all others waiting.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from dpcomp.experiments.models import Setting

# SQLite's usual build takes 32,766.
_MOST_VARIABLES = 30_000


def insert_missing(
    model: type[Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any
) -> None:
    """`rows` have the fields `names`, and all have `same`. A `setting` is given by its key."""
    fields: list[Any] = [model._meta.get_field(name) for name in (*names, *same)]
    by_key = f"(SELECT id FROM {Setting._meta.db_table} WHERE key = %s)"
    marks = f"({', '.join(by_key if each.name == 'setting' else '%s' for each in fields)})"
    columns = ", ".join(connection.ops.quote_name(each.column) for each in fields)
    size = _MOST_VARIABLES // len(fields)
    with connection.cursor() as cursor:
        for first in range(0, len(rows), size):
            some = rows[first : first + size]
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({columns}) "
                f"VALUES {', '.join([marks] * len(some))} ON CONFLICT DO NOTHING",
                [value for row in some for value in (*row, *same.values())],
            )
