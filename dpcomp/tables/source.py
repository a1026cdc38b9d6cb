"""From a file or its bytes to text: gzip, encoding, line ends and the limits on size."""

import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from bs4 import UnicodeDammit

from dpcomp.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_LINES = 100_000_000
MAX_LINE_LENGTH = 1_000_000
BLOCK = 2**18

GZIP = b"\x1f\x8b"
UNSUPPORTED = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
}


class Source:
    """Text that can be read from the start any number of times."""

    def __init__(self, origin: Path | bytes) -> None:
        self._origin = origin
        self.encoding = self._find_encoding()

    def blocks(self) -> Generator[str, None, None]:
        """The text in runs of whole lines, each of which ends in a line feed."""
        lines = 0
        with self._open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")
            while block := text.read(BLOCK):
                start = block.rfind("\n") + 1
                block += text.readline(MAX_LINE_LENGTH + 1)
                lines += block.count("\n")
                _check_size(stream.tell())
                if len(block[start:].removesuffix("\n")) > MAX_LINE_LENGTH:
                    raise InputError(
                        f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. "
                        "Save the table as CSV, with one record on each line."
                    )
                if lines > MAX_LINES:
                    raise InputError(f"The file has over {MAX_LINES:,} lines. Use a sample of it.")
                # Joined files have byte-order marks midway; fixed-width exports pad with NULs.
                block = block.replace("\ufeff", "").replace("\0", " ")
                yield block if block.endswith("\n") else block + "\n"

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        origin = self._origin
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(
                    io.BytesIO(origin) if isinstance(origin, bytes) else origin.open("rb")
                )
                packed = stream.read(len(GZIP)) == GZIP
                _check_size(stream.seek(0, io.SEEK_END))
                stream.seek(0)
                if packed:
                    stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                "The gzip file is cut short or damaged. Download or compress it again."
            ) from error
        except OSError as error:
            raise InputError(f"Cannot read {origin!s}: {error.strerror or error}.") from error

    def _find_encoding(self) -> str:
        with self._open() as stream:
            head = block = stream.read(BLOCK)
            for magic, kind in UNSUPPORTED.items():
                if head.startswith(magic):
                    raise InputError(
                        f"This is {kind}, which is not supported yet. Save the table as CSV."
                    )
            # ASCII fits every encoding, so the sample starts where the file stops being ASCII.
            while block and block.isascii():
                _check_size(stream.tell())
                block = stream.read(BLOCK)
            rest = stream.read(BLOCK)
        # No character continues past two low bytes that end on a multiple of four.
        end = len(rest)
        while len(rest) == BLOCK and not rest[end - 2 : end].isascii():
            end -= 4
        sample = block + rest[:end] or head
        encoding = UnicodeDammit(sample, user_encodings=["utf-8", "cp1252"]).original_encoding
        if _is_binary(head.decode(encoding or "utf-8", errors="replace")):
            raise InputError("This is not a text file. Save the table as CSV in UTF-8.")
        return encoding or "utf-8"


def _is_binary(text: str) -> bool:
    # A stray control character is common in exports; random bytes are one tenth controls.
    controls = sum(text.count(chr(code)) for code in range(32) if chr(code) not in "\t\n\r\f\x1b")
    return controls > 1 + len(text) / 20


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds more than the limit of {MAX_BYTES / 2**30:g} GiB of text. "
            "Keep only the columns you need, or use a sample of the rows."
        )
