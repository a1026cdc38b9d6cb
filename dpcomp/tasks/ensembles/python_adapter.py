"""The arguments and the reply of a Python program's `run`. It is copied beside the host."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from dpcomp.bench.programs.host import Message, fixed, numbers


def arguments(request: Message) -> Message:
    attributes = [SimpleNamespace(**each) for each in request["attributes"]]
    table = SimpleNamespace(
        attributes=attributes,
        classes=request["classes"],
        values=fixed(request["values"], float).reshape(-1, len(attributes)),
        labels=fixed(request["labels"], np.int64),
    )
    return {"table": table, "epsilon": request["epsilon"]}


def reply(published: Any, request: Message) -> Message:
    if not isinstance(published, tuple | list) or len(published) != 2:
        raise TypeError("run must return a pair: the cuts and the counts")
    return {"cuts": [*map(numbers, published[0])], "counts": numbers(published[1])}
