"""A user's choice of queries, before the domain is known."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.errors import InputError, blame
from dpcomp.planning.sources import Data, open_source
from dpcomp.privacy.noise import Floats
from dpcomp.tables.histogram import Histogram

_FORMAT = "A workload file has the columns lo,hi in 1D, or lo0,hi0,lo1,hi1 in 2D."


@dataclass(frozen=True, eq=False)
class Ranges:
    """Queries that a user listed. `lo` and `hi` are queries x dimensions."""

    name: str
    lo: Floats
    hi: Floats
    file: int | None = None
    """On a site, the id of the stored file."""


def open_workload(given: Any) -> str | Ranges | None:
    """Other text than a standard name is a path on this machine, so the site never calls this."""
    with blame("workload"):
        if given is None:
            return None
        if not isinstance(given, str | os.PathLike):
            return read_ranges("listed", open_source(given))
        text = os.fspath(given)
        if isinstance(given, str) and (is_standard(text) or not _looks_like_file(text)):
            return text
        if not _exists(text):
            raise InputError(f"There is no workload file “{text}”. Check its path.")
        return read_ranges(Path(text).name, open_source(given))


def is_standard(text: str) -> bool:
    return text.partition(":")[0].strip().lower() in STANDARD


def _looks_like_file(text: str) -> bool:
    return os.sep in text or "." in text or _exists(text)


def _exists(text: str) -> bool:
    # Unlike Path's methods, these two raise nothing for an impossible name.
    return os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111


def read_ranges(name: str, data: Data) -> Ranges:
    if isinstance(data, Histogram):
        raise InputError(f"A workload is a table with a header, not an array. {_FORMAT}")
    columns = {re.sub(r"[\W_]", "", column.lower()): column for column in data.names}
    for wanted in (["lo0", "hi0", "lo1", "hi1"], ["lo0", "hi0"], ["lo", "hi"]):
        if set(wanted) == {column for column in columns if re.fullmatch(r"(lo|hi)\d*", column)}:
            ends = data.with_totals().numbers([columns[column] for column in wanted]).values
            return Ranges(name, np.array(ends[:, 0::2]), np.array(ends[:, 1::2]))
    raise InputError(f"{_FORMAT} Name them in its first line.")


def with_workload_path(options: Mapping[str, Any], file: int | None) -> dict[str, Any]:
    """A file of ranges may have the name of a standard workload."""
    is_ambiguous = file and is_standard(options["workload"])
    return {**options, "workload": "./" * bool(is_ambiguous) + options["workload"]}
