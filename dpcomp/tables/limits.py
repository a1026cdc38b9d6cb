"""How much the reader takes. `docs/files.md` states the same figures."""

import io
from typing import IO

from dpcomp.errors import InputError

MAX_FILE_BYTES = 2**31
MAX_HELD_BYTES = 2**29
"""For content that arrives in memory: an upload, or a pipe."""
MAX_LINES = 100_000_000
MAX_LINE_LENGTH = 1_000_000
MAX_COLUMNS = 5_000


def check_size(size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"The file holds more than the limit of {most / 2**20:,g} MiB, once unpacked. "
            "Keep only the columns you need, or use a sample of the rows."
        )


def check_length(lines: int) -> None:
    if lines > MAX_LINES:
        raise InputError(f"The file has over {MAX_LINES:,} lines. Use a sample of it.")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns you need, with one record on each line."
        )


def read_whole(stream: IO[bytes], head: bytes = b"") -> bytes:
    """Piece by piece, because a pipe or a small gzip file can hold any amount."""
    content = io.BytesIO()
    content.write(head)
    while piece := stream.read(2**20):
        content.write(piece)
        check_size(content.tell(), MAX_HELD_BYTES)
    return content.getvalue()
