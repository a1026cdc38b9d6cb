"""The uploads that were opened last. Each table keeps the columns that it has parsed."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING

from cachetools import TTLCache

if TYPE_CHECKING:
    from dpcomp.tables.table import Table

MAX_BYTES = 400 * 2**20
_SECONDS_KEPT = 600

_tables: "TTLCache[Hashable, tuple[Table, int]]" = TTLCache(
    MAX_BYTES, _SECONDS_KEPT, getsizeof=lambda kept: kept[1]
)
_lock = threading.Lock()


def find(key: Hashable) -> "Table | None":
    with _lock:
        _tables.expire()
        kept = _tables.get(key)
    return kept[0] if kept else None


def keep(key: Hashable, table: "Table", size: int) -> None:
    """A very large table counts for less than the whole, so that a small one cannot evict it."""
    with _lock:
        _tables[key] = table, min(max(size, MAX_BYTES // 256), MAX_BYTES * 7 // 8)
