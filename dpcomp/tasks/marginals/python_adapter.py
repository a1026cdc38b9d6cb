"""The arguments and the reply of a Python program's `run`. It is copied beside the host."""

from typing import Any

import numpy as np

from dpcomp.bench.programs.host import Message, numbers


def arguments(request: Message) -> Message:
    sizes = tuple(request["sizes"])
    privacy: Message = {
        name: request[name] for name in ("epsilon", "delta", "rho") if name in request
    }
    return {
        "rows": np.array(request["rows"], np.int64).reshape(-1, len(sizes)),
        "sizes": sizes,
        "workload": tuple(map(tuple, request["workload"])),
        **privacy,
    }


def reply(release: Any, request: Message) -> Message:
    if isinstance(release, dict):
        workload = [*map(tuple, request["workload"])]
        if missing := [columns for columns in workload if columns not in release]:
            raise ValueError(f"expected a table for the columns {missing[0]}")
        return {"tables": [numbers(release[columns]).data.hex() for columns in workload]}
    if (rows := numbers(release)).shape[1:] != (columns := len(request["sizes"]),):
        raise ValueError(f"expected a dict of tables, or rows of {columns} codes")
    return {"rows": rows.tobytes().hex()}
