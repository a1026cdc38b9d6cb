"""Finished trials, kept in files so that a benchmark reruns only what has changed."""

import contextlib
import json
import os
from pathlib import Path

import numpy as np

from dpcomp.bench.setting import Setting, versions
from dpcomp.bench.task import Scores, content_key
from dpcomp.folders import data_folder


def kept_batches(setting: Setting, trials: int) -> dict[int, Scores]:
    """A file that is missing or damaged only costs its trials."""
    try:
        batches = json.loads(_path(setting, trials).read_bytes())
        return {
            n: {k: np.array(x, float) for k, x in each.items()} for n, each in enumerate(batches)
        }
    except (OSError, ValueError):
        return {}


def keep_batches(setting: Setting, trials: int, batches: dict[int, Scores]) -> None:
    listed = [{k: x.tolist() for k, x in batches[n].items()} for n in range(len(batches))]
    path = _path(setting, trials)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(f".{os.getpid()}")).write_text(json.dumps(listed))
        draft.replace(path)


def _path(setting: Setting, trials: int) -> Path:
    return data_folder() / "trials" / f"{content_key(setting.key, trials, versions())}.json"
