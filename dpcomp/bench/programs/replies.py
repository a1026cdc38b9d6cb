"""Checking what a program replied. A fault's message says what was expected."""

import binascii
import itertools
import math
import struct
from typing import Any

import numpy as np

from dpcomp.algorithms.noise import Floats
from dpcomp.algorithms.publishing.common.table import Cut, Published
from dpcomp.algorithms.records import Records
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.setting import TrialError

MAX_CELLS = 20_000
MAX_GROWTH = 10
# Squares of numbers up to this stay finite in the scores and the audit.
_LARGEST = 1e100


def read_estimate(reply: Message, shape: tuple[int, ...]) -> Floats:
    """`checked` is left to the caller, for whom a stack of estimates costs no more than one."""
    return _shaped(_array(_field(reply, "estimate"), "estimate"), shape, "an estimate")


def read_published(reply: Message, records: Records) -> Published:
    attributes, cuts = records.attributes, _field(reply, "cuts")
    if not isinstance(cuts, list) or len(cuts) != len(attributes):
        raise TrialError(f"expected one list of cuts for each of the {len(attributes)} attributes")
    edges = []
    for index, (attribute, given) in enumerate(zip(attributes, cuts, strict=True)):
        points = _numbers(given, "cuts")
        edges.append(np.concatenate([[attribute.lo], points.ravel(), [attribute.hi]]))
        if points.ndim != 1 or (points.size and (np.diff(edges[-1]) <= 0).any()):
            raise TrialError(
                f"expected the cuts of attribute {index} to rise, and to lie strictly between "
                f"{attribute.lo:g} and {attribute.hi:g}"
            )
    cut = Cut(attributes, tuple(edges))
    if cut.cells > MAX_CELLS:
        raise TrialError(f"expected cuts that make at most {MAX_CELLS:,} cells")
    counts = _numbers(_field(reply, "counts"), "counts")
    return Published(cut, _shaped(counts, (cut.cells, records.classes), "counts").clip(0).round())


def read_records(reply: Message, group: Floats) -> Floats:
    records, (size, attributes) = _numbers(_field(reply, "records"), "records"), group.shape
    if records.shape[1:] != (attributes,) or len(records) > MAX_GROWTH * size:
        raise TrialError(
            f"expected from 1 to {MAX_GROWTH * size:,} records of {attributes} numbers each, "
            f"but got the shape {records.shape}"
        )
    return records


def _field(reply: Message, key: str) -> Any:
    if key not in reply:
        raise TrialError(f"expected a reply with the key “{key}”, but got {[*reply]!r:.100}")
    return reply[key]


def checked(numbers: Floats, name: str) -> Floats:
    if not max(numbers.max(initial=0), -numbers.min(initial=0)) <= _LARGEST:
        got = f"one past {_LARGEST:g}" if np.isfinite(numbers).all() else "NaN or infinity"
        raise TrialError(f"expected finite numbers in “{name}”, but got {got}")
    return numbers


def _numbers(given: Any, name: str) -> Floats:
    return checked(_array(given, name), name)


def _array(given: Any, name: str) -> Floats:
    try:
        return (
            np.frombuffer(binascii.a2b_hex(given), "<f8")
            if isinstance(given, str)
            else _listed(given)
        )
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


def _shaped(numbers: Floats, shape: tuple[int, ...], noun: str) -> Floats:
    if numbers.shape not in (shape, (math.prod(shape),)):
        raise TrialError(f"expected {noun} of shape {shape}, but got the shape {numbers.shape}")
    return numbers.reshape(shape)
