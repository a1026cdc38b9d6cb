"""The arguments and the reply of a Python program's `run`. It is copied beside the host."""

from typing import Any

import numpy as np

from dpcomp.bench.programs.host import Message, fixed, numbers


def arguments(request: Message) -> Message:
    return {"group": np.array(request["group"], float), "spans": fixed(request["spans"], float)}


def reply(records: Any, request: Message) -> Message:
    return {"records": numbers(records)}
