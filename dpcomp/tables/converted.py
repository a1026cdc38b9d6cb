"""Formats that a program of ours converts first: a sheet to text, and the others to Parquet."""

import dataclasses
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from dpcomp.errors import InputError, refusing
from dpcomp.tables import limits
from dpcomp.tables.reading import OF_LAYOUT, OF_TEXT, Reading
from dpcomp.tables.source import Source
from dpcomp.tables.table import Table
from dpcomp.tables.text.table import TextTable
from dpcomp.tables.typed_tables import ParquetTable
from dpcomp.wording import listed

_MOST_SECONDS, _MOST_MEMORY = 300, 1536 * 2**20
# Threads and pools reserve memory that would count towards the limit.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_DAMAGED = "This Excel workbook is damaged, or has a password. Save it again as xlsx or CSV."
_TOO_LARGE = (
    "The file is past the limit on memory or time. Save the table as CSV, or in a workbook delete "
    "any stray cells far from it."
)


def open_sheet(content: bytes, reading: Reading) -> Table:
    reading.refuse("a workbook", *OF_TEXT)
    _check_archive(content)
    mark = "," if reading.decimal == "comma" else "."
    asked = {"sheet": reading.sheet, "mark": mark, "most_bytes": limits.MAX_HELD_BYTES}
    facts, text = _convert("sheet_to_text.py", content, asked, _DAMAGED)
    sheet, sheets = facts["sheet"], facts["sheets"]
    if sheet is None:
        raise InputError(
            f"There is no sheet {reading.sheet!r}. The sheets are {listed(sheets)}.", "sheet"
        )
    others = [name for name in sheets if name != sheet]
    also = f" The workbook also has {listed(others)}." if others else ""
    try:
        table = TextTable(
            Source(text, "utf-8"),
            dataclasses.replace(reading, separator="\t"),
            [f"The sheet {sheet!r} is read.{also}"] if others else [],
        )
    except InputError as error:
        raise InputError(f"In the sheet {sheet!r}: {error}{also}", error.field) from error
    table.reading |= {"format": "workbook", **facts, **dict.fromkeys(OF_TEXT)}
    return table


def open_typed(content: bytes, kind: str, reading: Reading) -> Table:
    reading.refuse(f"a file of {kind}", *OF_LAYOUT)
    damaged = f"This {kind} file is damaged, or has a feature that is not read. Save it as CSV."
    facts, converted = _convert("typed_to_parquet.py", content, {"kind": kind}, damaged)
    table = ParquetTable(converted, reading, facts["notes"])
    table.reading["format"] = kind
    return table


def _check_archive(content: bytes) -> None:
    if not content.startswith(b"PK"):
        return
    with refusing(_DAMAGED, zipfile.BadZipFile, ValueError, NotImplementedError):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    limits.check_size(sum(each.file_size for each in members), limits.MAX_FILE_BYTES // 2)


def _convert(
    program: str, content: bytes, asked: dict[str, Any], damaged: str
) -> tuple[dict[str, Any], bytes]:
    """In a process of its own: a native parser ends the one that it is in when memory runs out."""
    path = Path(__file__).with_name(program)
    command = [sys.executable, "-P", str(path), json.dumps(asked), str(_MOST_MEMORY)]
    with refusing(_TOO_LARGE, subprocess.TimeoutExpired):
        done = subprocess.run(
            command,
            input=content,
            capture_output=True,
            timeout=_MOST_SECONDS,
            env=os.environ | _FRUGAL,
        )
    if done.returncode:
        is_too_large = re.search(rb"(?i)memory|cell limit", done.stderr)
        raise InputError(_TOO_LARGE if is_too_large else damaged)
    facts, _, text = done.stdout.partition(b"\n")
    return json.loads(facts), text
