"""A sheet of a workbook, turned into text so that the same rules find its table."""

import dataclasses
import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from dpcomp.errors import InputError, refusing
from dpcomp.tables import limits
from dpcomp.tables.reading import OF_TEXT, Reading
from dpcomp.tables.source import Source
from dpcomp.tables.table import Table
from dpcomp.tables.text.table import TextTable
from dpcomp.wording import listed

_CONVERTER = Path(__file__).with_name("sheet_to_text.py")
_MOST_SECONDS = 300
_DAMAGED = "This Excel workbook is damaged, or has a password. Save it again as xlsx or CSV."
_TOO_LARGE = (
    "The workbook is past the limit on memory or time. Delete any stray cells far from the "
    "table, or save the sheet as CSV."
)


def open_sheet(content: bytes, reading: Reading) -> Table:
    reading.refuse("a workbook", *OF_TEXT)
    _check_archive(content)
    facts, text = _convert(content, reading)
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


def _check_archive(content: bytes) -> None:
    if not content.startswith(b"PK"):
        return
    with refusing(_DAMAGED, zipfile.BadZipFile, ValueError, NotImplementedError):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if not any(each.filename.startswith(("xl/", "xl\\", "content.xml")) for each in members):
        raise InputError("This is a zip archive, and no workbook. Unpack it, and choose the table.")
    limits.check_size(sum(each.file_size for each in members), limits.MAX_FILE_BYTES // 2)


def _convert(content: bytes, reading: Reading) -> tuple[dict[str, Any], bytes]:
    """In a process of its own: the library ends the one that it is in when memory runs out."""
    asked = {
        "sheet": reading.sheet,
        "mark": "," if reading.decimal == "comma" else ".",
        "most_bytes": limits.MAX_HELD_BYTES,
    }
    command = [sys.executable, "-P", str(_CONVERTER), json.dumps(asked)]
    with refusing(_TOO_LARGE, subprocess.TimeoutExpired):
        done = subprocess.run(command, input=content, capture_output=True, timeout=_MOST_SECONDS)
    if done.returncode:
        is_too_large = re.search(rb"(?i)memory|cell limit", done.stderr)
        raise InputError(_TOO_LARGE if is_too_large else _DAMAGED)
    facts, _, text = done.stdout.partition(b"\n")
    return json.loads(facts), text
