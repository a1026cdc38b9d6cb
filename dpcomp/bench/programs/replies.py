"""Checking what a program replied. A fault's message says what was expected."""

import binascii
import itertools
import math
import struct
from typing import Any

import numpy as np

from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.setting import TrialError
from dpcomp.errors import printable
from dpcomp.privacy.noise import Floats
from dpcomp.privacy.tape import Step

# Squares of numbers up to this stay finite in the scores and the audit.
_LARGEST = 1e100


def read_output(reply: Message, size: int) -> Floats:
    return shaped(read_numbers(field_of(reply, "output"), "output"), (size,), "an output")


def read_steps(reply: Message) -> list[Step]:
    """Those of a traced run. Their numbers may be infinite, as a score may."""
    steps = []
    try:
        for each in field_of(reply, "steps"):
            values, frame, result = (read_array(each[x], x) for x in ("values", "frame", "result"))
            line = printable(str(each["line"]))[:200]
            steps.append(Step(str(each["kind"]), values, frame, result, line))
    except (KeyError, TypeError):
        raise TrialError("expected the steps that its stream recorded") from None
    return steps


def field_of(reply: Message, key: str) -> Any:
    if key not in reply:
        raise TrialError(f"expected a reply with the key “{key}”, but got {[*reply]!r:.100}")
    return reply[key]


def checked(numbers: Floats, name: str) -> Floats:
    if not max(numbers.max(initial=0), -numbers.min(initial=0)) <= _LARGEST:
        got = f"one past {_LARGEST:g}" if np.isfinite(numbers).all() else "NaN or infinity"
        raise TrialError(f"expected finite numbers in “{name}”, but got {got}")
    return numbers


def read_numbers(given: Any, name: str) -> Floats:
    return checked(read_array(given, name), name)


def read_array(given: Any, name: str) -> Floats:
    try:
        if isinstance(given, str):
            return np.frombuffer(binascii.a2b_hex(given), "<f8")
        return _listed(given)
    except (TypeError, ValueError, struct.error):
        raise TrialError(
            f"expected finite numbers in “{name}”, as one list or as equal rows, but got "
            f"{given!r:.60}"
        ) from None


def _listed(given: Any) -> Floats:
    if not isinstance(given, list):
        raise TypeError
    if given and isinstance(given[0], list):
        (width,) = set(map(len, given))
        return _listed([*itertools.chain.from_iterable(given)]).reshape(len(given), width)
    # Several times quicker than NumPy's own reading of a list, and it takes no text.
    return np.frombuffer(struct.pack(f"{len(given)}d", *given))


def shaped(numbers: Floats, shape: tuple[int, ...], noun: str) -> Floats:
    if numbers.shape not in (shape, (math.prod(shape),)):
        raise TrialError(f"expected {noun} of shape {shape}, but got the shape {numbers.shape}")
    return numbers.reshape(shape)
