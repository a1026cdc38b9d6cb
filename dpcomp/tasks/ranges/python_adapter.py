"""The arguments and the reply of a Python program's `run`. It is copied beside the host."""

import functools
from typing import Any

import numpy as np

from dpcomp.bench.programs.host import Message, fixed, numbers


class _Workload:
    """Reading the queries takes longer than many a trial, so it waits until they are used."""

    def __init__(self, ends: Message) -> None:
        self._ends = ends

    @functools.cached_property
    def lo(self) -> Any:
        return fixed(self._ends["lo"], np.int64)

    @functools.cached_property
    def hi(self) -> Any:
        return fixed(self._ends["hi"], np.int64)

    def __len__(self) -> int:
        return len(self._ends["lo"])


def arguments(request: Message) -> Message:
    x = np.array(request["x"], float).reshape(request["shape"])
    privacy: Message = {
        name: request[name] for name in ("epsilon", "delta", "rho") if name in request
    }
    return {"x": x, "workload": _Workload(request["workload"]), **privacy}


def reply(estimate: Any, request: Message) -> Message:
    if (cells := numbers(estimate)).shape != (shape := tuple(request["shape"])):
        raise ValueError(f"expected an estimate of shape {shape}, not {np.shape(estimate)}")
    return {"estimate": cells.data.hex()}
