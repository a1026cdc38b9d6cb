import io
from typing import Any

import numpy as np
import pytest

from dpcomp.errors import InputError
from dpcomp.tables.counts import from_counts, is_npy, read_npy
from dpcomp.tables.histogram import MAX_CELLS


def saved(array: Any) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_saved_counts_are_read_back() -> None:
    content = saved([[1.0, 0.0], [2.0, 5.0]])
    assert is_npy(content)
    assert not is_npy(b"age\n31\n")
    counts = read_npy(content).counts
    assert counts.dtype == np.int64
    assert counts.tolist() == [[1, 0], [2, 5]]


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([1, np.nan, 2.7, -3], r"Cell \[1\] holds nan"),
        ([1, 2, 2.7, -3], r"Cell \[2\] holds 2.7"),
        ([[1, 2], [-3, 4]], r"Cell \[1, 0\] holds -3"),
        ([np.inf], r"Cell \[0\] holds inf"),
        ([[1, 2], [3]], "differ in length"),
        (["1"], "Counts are numbers"),
        ([], "Counts are numbers"),
        (np.ones((2, 2, 2)), "one or two dimensions"),
        (np.zeros(MAX_CELLS + 1, dtype=np.uint8), "past the limit"),
        ([2**62, 2**62], "add up to more"),
    ],
)
def test_bad_counts_are_refused(counts: Any, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        from_counts(counts)


@pytest.mark.parametrize(
    "content",
    [saved([1, 2])[:-3], saved([1, 2])[:20], saved([None]), b"PK\x03\x04rest"],
    ids=["short data", "short header", "objects", "archive"],
)
def test_a_damaged_file_is_refused(content: bytes) -> None:
    with pytest.raises(InputError, match="damaged"):
        read_npy(content)
