"""Telling a file's format by its first bytes, and opening its table."""

import io
import re
from pathlib import Path

from dpcomp.errors import InputError
from dpcomp.tables.converted import open_sheet, open_typed
from dpcomp.tables.counts import MAX_NPY_BYTES, is_npy, read_npy
from dpcomp.tables.histogram import Histogram
from dpcomp.tables.limits import read_whole
from dpcomp.tables.reading import AUTOMATIC, OF_LAYOUT, Reading
from dpcomp.tables.source import GZIP, Origin, Source, unpacked
from dpcomp.tables.table import Table
from dpcomp.tables.text.table import TextTable
from dpcomp.tables.typed_tables import ParquetTable

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"
_HEAD_BYTES = 2**16
_TYPED = {
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "SPSS": rb"\$FL[23]@",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "JSON Lines": rb'(?:\xef\xbb\xbf)?\s*+\{ *"[^\n]*\}[ \r]*\n\s*+\{',
    "ARFF": rb"(?i)(?:\xef\xbb\xbf)?(?:\s*+%.*+)*+\s*+@relation\s",
}
_UNSUPPORTED = {
    b"BZh91AY&SY": "a bzip2 file",
    b"\xfd7zXZ": "an xz file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"7z\xbc\xaf": "a 7z archive",
    b"%PDF-": "a PDF document",
    b"SQLite format": "an SQLite database",
    b"ARROW1": "a Feather file",
    GZIP: "a file that was gzipped twice",
}


def open_table(origin: Origin, reading: Reading = AUTOMATIC) -> Table:
    if isinstance(data := open_file(origin, reading), Histogram):
        raise InputError("This is an array of counts. Give a table of records.")
    return data


def open_file(origin: Origin, reading: Reading = AUTOMATIC) -> Table | Histogram:
    """Any of the formats may be gzipped, or alone in a zip archive."""
    with unpacked(origin) as stream:
        if is_npy(head := stream.read(_HEAD_BYTES)):
            return read_npy(head + stream.read(MAX_NPY_BYTES))
    for magic, kind in _UNSUPPORTED.items():
        if head.startswith(magic):
            raise InputError(f"This is {kind}, which is not read. Unpack it, or save it as CSV.")
    if head.startswith(_WORKBOOKS):
        return open_sheet(_held(origin), reading)
    if head.startswith(_PARQUET):
        return ParquetTable(origin if _is_plain_file(origin) else _held(origin), reading)
    for kind, pattern in _TYPED.items():
        # ARFF is text too, and is read as such once its lines or separator are given.
        if re.match(pattern, head) and not (kind == "ARFF" and reading.gives(*OF_LAYOUT)):
            return open_typed(_held(origin), kind, reading)
    reading.refuse("text", "sheet")
    return TextTable(Source(origin, reading.encoding), reading)


def _is_plain_file(origin: Origin) -> bool:
    with unpacked(origin) as stream:
        return isinstance(origin, Path) and isinstance(stream, io.BufferedReader)


def _held(origin: Origin) -> bytes:
    with unpacked(origin) as stream:
        return read_whole(stream)
