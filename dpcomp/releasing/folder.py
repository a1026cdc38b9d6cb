"""A release's folder. It is filled under another name, so that a crash leaves no half of one."""

import itertools
import json
import secrets
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from dpcomp.errors import InputError
from dpcomp.export import csv_pieces
from dpcomp.releasing.report import report_page
from dpcomp.releasing.statement import Statement


def check_unused(out: Path) -> None:
    if out == Path.cwd() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise InputError(f"{out} is in use, and a release is never overwritten. Name a new folder.")


def begin_folder(out: Path) -> Path:
    draft = out.with_name(f".{out.name[:40]}-unfinished-{secrets.token_hex(4)}")
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out.parent}: {error.strerror}.", "out") from error
    return draft


def finish_folder(
    draft: Path, out: Path, statement: Statement, tables: Mapping[str, pd.DataFrame]
) -> None:
    for name, table in tables.items():
        lines = itertools.chain([tuple(table.columns)], table.itertuples(index=False, name=None))
        with (draft / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_pieces(lines))
    (draft / "report.html").write_text(report_page(statement), "utf-8")
    text = json.dumps(statement, ensure_ascii=False, indent=2, allow_nan=False)
    (draft / "release.json").write_text(text, "utf-8")
    try:
        draft.replace(out)
    except OSError as error:
        raise InputError(f"{out} was taken meanwhile. The release is in {draft}.") from error
