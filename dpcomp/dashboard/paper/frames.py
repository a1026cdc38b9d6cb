"""Results as DataFrames that draw themselves in a notebook. `dpcomp.latex` and `dpcomp.figure`."""

import base64
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dpcomp.bench.task import ScoreWords, get_task
from dpcomp.dashboard.paper.files import printed
from dpcomp.dashboard.paper.latex import latex_table
from dpcomp.dashboard.paper.sheets import Board, Frontier, Sheet
from dpcomp.errors import InputError
from dpcomp.export import figure_text
from dpcomp.privacy.targets import Target

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ABOUT = "about"
_Path = str | os.PathLike[str] | None


def frame_of(sheet: Sheet, notes: Sequence[str]) -> pd.DataFrame:
    """A plain DataFrame. Whatever is made from it keeps its `attrs`, and shows as a table alone."""
    frame, about = pd.DataFrame(list(sheet.rows)), dict[str, Any](task=sheet.task.name)
    if isinstance(sheet, Board):
        about["benchmark"] = sheet.name
    else:
        about |= {"target": sheet.target.to_json(), "conditions": list(sheet.conditions)}
        about["score"] = dataclasses.asdict(sheet.task.score_words)
    about |= {"columns": [*frame], "rows": len(frame)}
    frame.attrs.update({"notes": list(notes), _ABOUT: about})
    object.__setattr__(frame, "_repr_html_", lambda: _in_notebook(frame))
    return frame


def latex(results: pd.DataFrame, path: _Path = None) -> str:
    """Any result, or some of its rows, as a LaTeX table. With a `path`, it is saved too.

    Any other DataFrame, such as several results joined, is set cell by cell.
    """
    sheet = _sheet(results)
    text = printed(sheet, "tex").decode() if sheet else latex_table(_plain_cells(results), "")
    if path:
        Path(path).write_text(text, "utf-8")
    return text


def figure(results: pd.DataFrame, path: _Path = None) -> "Figure":
    """A run's frontier or a benchmark's ranking, or some of their rows, as a Matplotlib figure.

    With a `path` that ends in .pdf or .svg, it is also written there.
    """
    from dpcomp.dashboard.paper.drawing import drawn, figure_bytes  # Matplotlib is slow to load.

    if not (sheet := _sheet(results)):
        raise InputError("Give rows of one run or of one benchmark, with just its columns.")
    if path and (kind := Path(path).suffix.lower()[1:]) not in ("pdf", "svg"):
        raise InputError(f"End a figure's name with .pdf or .svg, not “{path}”.")
    made = drawn(sheet)
    if path:
        Path(path).write_bytes(figure_bytes(made, kind))
    return made


def _sheet(frame: pd.DataFrame) -> Sheet | None:
    """None, unless these are some of one result's rows, whole."""
    about = frame.attrs.get(_ABOUT) if isinstance(frame, pd.DataFrame) else None
    if not about or frame.empty or [*frame] != about["columns"] or frame.index.has_duplicates:
        return None
    if len(frame) > about["rows"]:
        return None
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    rows = [{str(key): x for key, x in row.items()} for row in records]
    task = get_task(about["task"])
    if "benchmark" in about:
        return Board(rows, task, about["benchmark"])
    task = dataclasses.replace(task, score=ScoreWords(**about["score"]))
    return Frontier(rows, task, Target(**about["target"]), about["conditions"])


def _plain_cells(results: "pd.DataFrame | pd.Series[Any]") -> list[list[str]]:
    frame = pd.DataFrame(results)
    if not pd.api.types.is_integer_dtype(frame.index) or any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def text(value: Any) -> str:
        if value is None or value != value:
            return "–"
        return figure_text(value) if isinstance(value, float) else str(value)

    return [[*map(str, frame)], *([*map(text, row)] for row in frame.itertuples(index=False))]


def _in_notebook(frame: pd.DataFrame) -> str | None:
    table: str | None = pd.DataFrame._repr_html_(frame)  # type: ignore[attr-defined]
    if not (sheet := _sheet(frame)):
        return table
    picture = base64.b64encode(printed(sheet, "svg")).decode()
    image = f'<img alt="The results as a figure" src="data:image/svg+xml;base64,{picture}">'
    return image + (table or "")
