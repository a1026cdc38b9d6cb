"""Checking what a program replied. A fault's message says what was expected."""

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
    return _shaped(_numbers(_field(reply, "estimate"), "estimate"), shape, "an estimate")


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


def _numbers(given: Any, name: str) -> Floats:
    """A list of numbers, or a list of such lists of one length."""
    is_nested = isinstance(given, list) and bool(given) and isinstance(given[0], list)
    try:
        if not isinstance(given, list) or (is_nested and len(set(map(len, given))) > 1):
            raise TypeError
        flat = list(itertools.chain.from_iterable(given)) if is_nested else given
        # Several times quicker than NumPy's own reading of a list, and it takes no text.
        numbers = np.frombuffer(struct.pack(f"{len(flat)}d", *flat))
    except TypeError:
        raise TrialError(f"expected “{name}” to be a list of numbers, or of equal rows") from None
    except struct.error:
        got = "NaN, infinity or null" if None in flat else "something else"
        raise TrialError(f"expected finite numbers in “{name}”, but got {got}") from None
    if np.abs(numbers).max(initial=0) > _LARGEST:
        raise TrialError(f"expected numbers up to {_LARGEST:g} in “{name}”, but got a larger one")
    return numbers.reshape(len(given), len(given[0])) if is_nested else numbers


def _shaped(numbers: Floats, shape: tuple[int, ...], noun: str) -> Floats:
    if numbers.shape not in (shape, (math.prod(shape),)):
        raise TrialError(f"expected {noun} of shape {shape}, but got the shape {numbers.shape}")
    return numbers.reshape(shape)
