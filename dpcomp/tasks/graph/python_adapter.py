"""The arguments of a Python program's `run`. It is copied beside the host."""

from types import SimpleNamespace

import numpy as np

from dpcomp.bench.programs.host import Message
from dpcomp.bench.programs.host import reply as reply


def arguments(request: Message) -> Message:
    neighbours, statistic = request["problem"].split("-")
    public = {name: request[name] for name in ("k", "max_nodes")}
    return {
        "edges": np.array(request["edges"], np.int64).reshape(-1, 2),
        "nodes": request["nodes"],
        "question": SimpleNamespace(statistic=statistic, neighbours=neighbours, **public),
        "epsilon": request["epsilon"],
    }
