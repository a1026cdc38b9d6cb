"""A program: a workbook in, and out a line of facts and then one sheet as tab-separated text."""

import contextlib
import csv
import datetime
import io
import json
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def main(sheet: str | None, mark: str, most_bytes: int) -> None:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    chosen = _named(names, sheet) if sheet else _main_sheet(workbook, visible or names)
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as output:
        print(json.dumps({"sheet": chosen, "sheets": names}), file=output)
        writer, written = csv.writer(output, delimiter="\t", lineterminator="\n"), 0
        for row in _rows(workbook.get_sheet_by_name(chosen)) if chosen else ():
            written += writer.writerow([_text(cell, mark) if cell != "" else "" for cell in row])
            if written > most_bytes:
                raise MemoryError


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """A text that is merged downwards, such as a group's name, stands in each of its rows."""
    margin = sheet.start[1] if sheet.start else 0
    lasts = defaultdict[int, dict[int, int]](dict)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and 0 <= left - margin < sheet.width:
            lasts[top][left - margin] = bottom
    merged: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        for column, (text, last) in merged.items():
            row[column] = text if number <= last else row[column]
        for column, last in lasts.get(number, {}).items():
            if isinstance(first := row[column], str):
                merged[column] = first, last
        yield row


def _named(names: list[str], asked: str) -> str | None:
    """By its name, or else by its number."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    folded = {name.strip().casefold(): name for name in names}
    return (numbered | folded).get(asked.casefold())


def _main_sheet(workbook: CalamineWorkbook, names: list[str]) -> str:
    """The first that is at least half as full as the fullest, which passes over a cover sheet."""
    if len(names) == 1:
        return names[0]
    filled = {
        name: sum(len(row) - row.count("") for row in workbook.get_sheet_by_name(name).iter_rows())
        for name in names
    }
    return next(name for name in names if 2 * filled[name] >= max(filled.values()))


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that the mark does not group thousands.
        return (text + "0" if text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
    if isinstance(cell, datetime.datetime):
        # Days are stored as fractions, so a whole second can come back a hair early.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds")
    # With no line breaks in cells, a line's number is that of its row.
    return " ".join(str(cell).split())


if __name__ == "__main__":
    with contextlib.suppress(ValueError):  # A lower limit is set already.
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    main(**json.loads(sys.argv[1]))
