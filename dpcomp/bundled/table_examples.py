"""The tables that ship with DPComp, and its synthetic problems."""

import functools
import gzip
import json
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING

from dpcomp.bundled import synthetic

if TYPE_CHECKING:
    import pandas as pd

    from dpcomp.tables.table import Table

_FOLDER = files("dpcomp.bundled") / "tables"


@dataclass(frozen=True)
class TableExample:
    name: str
    title: str
    description: str
    credit: str
    licence: str
    file: str | None
    """None for a synthetic problem."""
    target: str
    """Its class column, if it has one."""
    tasks: list[str]
    """Those that a new site evaluates it for."""
    split: str | None = None
    taxonomy: str | None = None

    def table(self) -> "Table":
        from dpcomp.tables.typed_tables import FrameTable

        return _open_file(self.file) if self.file else FrameTable(self._generated())

    def csv(self) -> bytes:
        if self.file:
            return gzip.decompress((_FOLDER / f"{self.file}.csv.gz").read_bytes())
        return self._generated().to_csv(index=False).encode()

    def _generated(self) -> "pd.DataFrame":
        import pandas as pd  # Listing the examples need not wait for it.

        records = synthetic.generate(self.name)
        frame = pd.DataFrame(records.values.T, columns=synthetic_names(synthetic.ATTRIBUTES))
        return frame.assign(**{self.target: records.labels + 1})

    def taxonomy_text(self) -> str | None:
        return (_FOLDER / self.taxonomy).read_text("utf-8") if self.taxonomy else None


@functools.cache
def _open_file(name: str) -> "Table":
    from dpcomp.tables.opening import open_table

    return open_table((_FOLDER / f"{name}.csv.gz").read_bytes())


def synthetic_names(attributes: int) -> list[str]:
    return [f"x{number + 1}" for number in range(attributes)]


@functools.cache
def table_examples() -> dict[str, TableExample]:
    entries = json.loads((_FOLDER / "index.json").read_bytes())
    return {entry["name"]: TableExample(**entry) for entry in entries}
