"""`dpcomp.release` and `dpcomp.ledger`."""

import os
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from dpcomp.planning.overrides import Overrides
from dpcomp.releasing.ledger import Ledger, create_ledger, read_ledger
from dpcomp.releasing.options import LedgerOptions, ReleaseOptions
from dpcomp.releasing.publishing import publish
from dpcomp.releasing.records import Records

NOT_FOR_PUBLICATION = "For the file's owner, and not for publication:"
_Path = str | os.PathLike[str]


def release(
    source: _Path | pd.DataFrame,
    *,
    schema: Any = None,
    columns: Any = None,
    tables: Any = None,
    synthetic: bool = False,
    epsilon: float | None = None,
    delta: float | None = None,
    algorithm: str | None = None,
    post: str = "whole",
    workload: str | None = None,
    ways: int | None = None,
    person: str | None = None,
    cap: int | None = None,
    ledger: _Path | None = None,
    out: _Path | None = None,
    dry_run: bool = False,
    reading: Overrides | None = None,
) -> pd.DataFrame:
    """Make a real private release, pay for it from `ledger`, and write it to the folder `out`.

    The options are those of `dpcomp release --help`. Returns the counts or the synthetic rows.
    Several tables come one below another, under their files' names. `attrs["release"]` is
    `release.json`, and all of the result may be published. What the file's owner should know of
    it comes as a warning, which may not. A dry run returns an empty frame.

    Raises `InputError`, and spends nothing, for options that cannot be used or paid for.
    """
    given = {name: value for name, value in locals().items() if name in ReleaseOptions.declared()}

    def tell_owner(plan: str, records: Records) -> None:
        if records.doubts or dry_run:
            said = " ".join([plan, NOT_FOR_PUBLICATION, records.count, *records.doubts])
            warnings.warn(said, stacklevel=4)

    if not (published := publish(source, ReleaseOptions.parse_local(**given), reading, tell_owner)):
        return pd.DataFrame()
    first, *others = published.files.values()
    frame = pd.concat(published.files, names=["file", None]) if others else first
    frame.attrs["release"] = published.statement
    return frame


def ledger(
    file: _Path, *, create: bool = False, epsilon: float | None = None, delta: float | None = None
) -> pd.DataFrame:
    """Show a privacy budget as one row, or `create` one with a total `epsilon` and `delta`.

    The result's `attrs["charges"]` lists the releases that it paid for.
    """
    found = open_ledger(file, LedgerOptions.parse(create=create, epsilon=epsilon, delta=delta))
    frame = pd.DataFrame([found.summary()])
    frame.attrs["charges"] = [*map(asdict, found.charges)]
    return frame


def open_ledger(file: _Path, options: LedgerOptions) -> Ledger:
    path = Path(file).expanduser()
    if options.epsilon:
        return create_ledger(path, options.epsilon, options.delta or 0.0)
    return read_ledger(path)
