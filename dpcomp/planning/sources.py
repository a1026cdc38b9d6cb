"""Opening what a user points to: an example's name, a file, an array or a DataFrame."""

import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from dpcomp.bundled import dpbench, examples
from dpcomp.bundled.table_examples import TableExample, table_examples
from dpcomp.errors import InputError
from dpcomp.planning.overrides import OVERRIDES, Overrides, parse_reading
from dpcomp.tables.counts import MAX_NPY_BYTES, from_counts, is_npy, read_npy
from dpcomp.tables.histogram import Histogram
from dpcomp.tables.limits import read_whole
from dpcomp.tables.reading import Reading

if TYPE_CHECKING:
    from dpcomp.tables.table import Table

Data: TypeAlias = "Table | Histogram"
"""Records still to be binned, or counts."""

_HEAD_BYTES = 16


def open_source(source: Any, overrides: Overrides | None = None) -> Data:
    """Text is a path on this machine or an example's name, so the site never passes it here."""
    reading = parse_reading(overrides)
    if isinstance(source, str | os.PathLike):
        return _open_named(os.fspath(source), reading)
    if isinstance(source, np.ndarray | list | tuple):
        histogram = from_counts(source)
        note = (
            f"The array is read as counts: {histogram.counts.sum():,} records in "
            f"{histogram.counts.size:,} cells. To bin values, give them as a pandas Series."
        )
        return _as_it_is(dataclasses.replace(histogram, notes=(note,)), reading)
    import pandas as pd

    from dpcomp.tables.typed_tables import FrameTable

    if not isinstance(source, pd.DataFrame | pd.Series):
        raise InputError(
            f"Cannot read data from a {type(source).__name__}. Give an example's name, a path, "
            "a DataFrame or an array of counts."
        )
    return FrameTable(pd.DataFrame(source), reading)


def open_content(content: bytes, overrides: Overrides | None = None) -> Data:
    return _open_file(content, parse_reading(overrides))


def table_example(source: Any) -> TableExample | None:
    """The labelled example that a source names. A file of that name comes first."""
    if not isinstance(source, str) or source.lower() not in table_examples():
        return None
    # DPBench has a histogram of this name, and writes its names in capitals.
    return None if source == "ADULT" or Path(source).is_file() else table_examples()[source.lower()]


def _open_named(name: str, reading: Reading) -> Data:
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    try:
        if example := table_example(name):
            return _as_it_is(example.table(), reading)
        known = examples().get(name.lower()) or dpbench.published().get(name.lower())
        if known and not path.is_file():
            return _as_it_is(known.histogram(), reading)
        with path.open("rb") as file:
            if is_npy(head := file.read(_HEAD_BYTES)):
                return _open_file(head + file.read(MAX_NPY_BYTES), reading)
            # A pipe can be read only once.
            return _open_file(path if path.is_file() else read_whole(file, head), reading)
    except FileNotFoundError:
        raise InputError(
            f"There is no file or example “{name}”. The examples are {', '.join(examples())}, "
            f"and the tables {', '.join(table_examples())}."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot open “{name}”: {error.strerror}. Give a file.") from error


def _open_file(origin: Path | bytes, reading: Reading) -> Data:
    if isinstance(origin, bytes) and is_npy(origin):
        return _as_it_is(read_npy(origin), reading)
    from dpcomp.tables.opening import open_file  # Counts need not wait for pandas to load.

    data = open_file(origin, reading)
    return _as_it_is(data, reading) if isinstance(data, Histogram) else data


def _as_it_is(data: Data, reading: Reading) -> Data:
    reading.refuse("an example or an array of counts", *OVERRIDES)
    return data


def describe(data: Data) -> dict[str, Any]:
    """How the data is read, as JSON. For counts, a row is a record and a column is an axis."""
    if not isinstance(data, Histogram):
        return {**dataclasses.asdict(data.describe()), "reading": data.reading}
    records = int(data.counts.sum())
    columns = [
        {"name": axis.name, "type": "number", "count": records, "min": axis.lo, "max": axis.hi}
        for axis in data.axes
    ]
    return {"rows": records, "notes": [], "columns": columns, "domain": list(data.counts.shape)}
