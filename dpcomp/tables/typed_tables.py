"""Tables whose columns have types of their own: DataFrames and Parquet files."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from dpcomp.errors import InputError, refusing
from dpcomp.tables import limits
from dpcomp.tables.cells import Style, kinds
from dpcomp.tables.columns import find_customs
from dpcomp.tables.names import distinct_names
from dpcomp.tables.reading import AUTOMATIC, OF_LAYOUT, Reading
from dpcomp.tables.source import Origin, most_bytes
from dpcomp.tables.table import Chunk, Table
from dpcomp.tables.text.layout import HEAD_LINES, no_rows
from dpcomp.tables.text.regular import texts_of

_BATCH_CELLS, _BATCH_ROWS = 2**21, 2**16
_UNITS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


class _TypedTable(Table):
    def _declare(self, head: Iterable[NDArray[Any]], orders: Mapping[int, Iterable[Any]]) -> None:
        """Take each duration's unit from the first rows, and the orders of categories."""
        self._units = {
            place: _unit(column) for place, column in enumerate(head) if column.dtype.kind == "m"
        }
        for place, levels in orders.items():
            name, texts = self.names[place], np.array([*map(str, levels)], object)
            if (kinds(texts) == "text").any():
                self.orders[name] = tuple(texts)
                self._types.setdefault(name, "text")

    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[Chunk]:
        units = {place: unit for place, unit in self._units.items() if place in columns}
        for chunk in self._declared(columns, notes):
            yield [
                run / np.timedelta64(_UNITS[units[place]], "s") if place in units else run
                for place, run in zip(columns, chunk, strict=True)
            ]
        notes += [f"Column {self.names[n]!r} holds durations, read in {units[n]}." for n in units]

    @abstractmethod
    def _declared(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        """As `_chunks`, but with durations as they are."""


def _unit(durations: NDArray[Any]) -> str:
    seconds = np.nan_to_num(durations / np.timedelta64(1, "s"))
    return next((unit for unit, size in _UNITS.items() if not (seconds % size).any()), "seconds")


class FrameTable(_TypedTable):
    """Its index is not a column."""

    def __init__(self, frame: pd.DataFrame, given: Reading = AUTOMATIC) -> None:
        given.refuse("a DataFrame", *OF_LAYOUT)
        if frame.empty:
            raise no_rows()
        limits.check_width(frame.shape[1])
        self._frame = frame.infer_objects()
        self.has_times_as_index = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
        head = [_from_series(series) for _, series in self._frame.head(HEAD_LINES).items()]
        names = distinct_names(map(str, frame.columns))
        super().__init__(names, _customs(head), given, format="frame")
        types = enumerate(frame.dtypes)
        self._declare(head, {n: t.categories for n, t in types if getattr(t, "ordered", False)})

    def _declared(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        yield [_from_series(self._frame.iloc[:, column]) for column in columns]


class ParquetTable(_TypedTable):
    def __init__(self, origin: Origin, given: Reading, notes: Sequence[str] = ()) -> None:
        given.refuse("a Parquet file", *OF_LAYOUT)
        self._origin, self._notes = origin, notes
        with self._opened() as file:
            facts, fields = file.metadata, file.schema_arrow
            described = (fields.pandas_metadata or {}).get("columns", ())
            types = {each["field_name"]: str(each["numpy_type"]) for each in described}
            self._periods = {name: kind for name, kind in types.items() if "period[" in kind}
            groups = map(facts.row_group, range(facts.num_row_groups))
            limits.check_size(sum(each.total_byte_size for each in groups), most_bytes(origin))
        limits.check_length(facts.num_rows)
        limits.check_width(facts.num_columns)
        self._nested = [each.name for each in fields if pa.types.is_nested(each.type)]
        # pandas stores an index that has no name as a column.
        self._fields = [
            name
            for name in fields.names
            if name not in self._nested and not name.startswith("__index_level_")
        ]
        if len(set(self._fields)) < len(self._fields):
            raise InputError("Two columns of this Parquet file have one name. Rename one of them.")
        if not facts.num_rows or not self._fields:
            raise no_rows()
        # Values that repeat are stored in next to no space, and still take time to read.
        limits.check_size(facts.num_rows * len(self._fields), most_bytes(origin) // 2)
        if not (head := next(self._declared(range(len(self._fields)), []), None)):
            raise no_rows()
        customs = _customs(column[:HEAD_LINES] for column in head)
        super().__init__(distinct_names(self._fields), customs, given, format="parquet")
        ordered = [name for name in self._fields if getattr(fields.field(name).type, "ordered", 0)]
        with self._opened() as file:
            first = next(file.iter_batches(1, columns=ordered)) if ordered else {}
            orders = {self._fields.index(n): first[n].dictionary.to_pylist() for n in ordered}
        self._declare(head, orders)

    @contextmanager
    def _opened(self, **options: Any) -> Iterator[parquet.ParquetFile]:
        origin = self._origin
        faults = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError, TypeError)
        with refusing("The Parquet file is damaged or cut short. Write it again.", *faults):
            source = pa.BufferReader(origin) if isinstance(origin, bytes) else origin
            with parquet.ParquetFile(source, buffer_size=2**16, **options) as file:
                yield file

    def _declared(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        names = [self._fields[column] for column in columns]
        rows = min(_BATCH_ROWS, _BATCH_CELLS // len(names))
        with self._opened(read_dictionary=names) as file:
            for batch in file.iter_batches(rows, columns=sorted(set(names)), use_threads=False):
                yield [
                    _from_periods(batch[name], self._periods[name])
                    if name in self._periods
                    else _from_arrow(batch[name])
                    for name in names
                ]
        notes += self._notes
        notes += [
            f"Column {name!r} is left out: it holds lists or records." for name in self._nested
        ]


def _customs(columns: Iterable[NDArray[Any]]) -> set[Style]:
    texts = [column for column in columns if column.dtype == object]
    return find_customs(np.stack(texts, axis=1)) if texts else set()


def _from_series(series: "pd.Series[Any]") -> NDArray[Any]:
    if series.dtype.kind == "m":
        return series.to_numpy("timedelta64[us]")
    if series.dtype.kind in "biuf" or pd.api.types.infer_dtype(series.dropna()) == "decimal":
        return series.to_numpy(float, na_value=np.nan)
    if series.dtype.kind == "M":
        return pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
    return series.astype(str).to_numpy(object, na_value="")


def _from_periods(column: pa.Array, kind: str) -> NDArray[Any]:
    """pandas stores a month or a quarter as its number."""
    numbers = getattr(column, "storage", column).fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(numbers, freq=kind[len("period[") : -1])
    return periods.start_time.to_numpy()


def _from_arrow(column: pa.Array) -> NDArray[Any]:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return texts_of(column)
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind):
        return np.asarray(column.to_numpy(zero_copy_only=False))
    if types.is_decimal(kind) or types.is_float32(kind):
        # By way of its digits, so that 0.1 stays the 0.1 that was written.
        column = column.cast(pa.string())
    elif not (types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)):
        return np.array(["" if x is None else str(x) for x in column.to_pylist()], dtype=object)
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
