"""From a file or its bytes to text: gzip, encoding, line ends and the limits on size."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from dpcomp.errors import InputError

MAX_BYTES = 2**29
MAX_LINES = 100_000_000
MAX_LINE_LENGTH = 1_000_000
BLOCK = 2**18

GZIP = b"\x1f\x8b"
UNSUPPORTED = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"BZh91AY&SY": "a bzip2 file",
    b"\xfd7zXZ": "an xz file",
}


class Source:
    """A file's text, in which every line ends in a line feed."""

    def __init__(self, origin: Path | bytes) -> None:
        decoded = UnicodeDammit(_content(origin), user_encodings=["utf-8", "cp1252"])
        self.encoding = decoded.original_encoding
        text = decoded.unicode_markup or ""
        if _is_binary(text[:BLOCK]):
            raise InputError("This is not a text file. Save the table as CSV in UTF-8.")
        if "\r" in text:
            # Python's csv module writes two carriage returns on Windows unless told otherwise.
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if text.count("\n") > MAX_LINES:
            raise InputError(f"The file has over {MAX_LINES:,} lines. Use a sample of it.")
        # Joined files have byte-order marks midway; old exports end in NULs or Ctrl-Z.
        self._text = text.replace("\ufeff", "").replace("\0", " ").removesuffix("\x1a")

    def blocks(self) -> Iterator[str]:
        """The text from its start, in runs of whole lines."""
        text, start = self._text, 0
        while start < len(text):
            end = text.find("\n", start + BLOCK) + 1 or len(text)
            if end - max(text.rfind("\n", start, end - 1) + 1, start) > MAX_LINE_LENGTH:
                raise InputError(
                    f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Save the table as CSV, with one record on each line."
                )
            block, start = text[start:end], end
            yield block if block.endswith("\n") else block + "\n"


def _content(origin: Path | bytes) -> bytes:
    try:
        content = origin if isinstance(origin, bytes) else _read(origin.open("rb"))
        if content.startswith(GZIP):
            content = _read(gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            "The gzip file is cut short or damaged. Download or compress it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {origin!s}: {error.strerror or error}.") from error
    _check_size(len(content))
    if not content:
        raise empty_file()
    for magic, kind in UNSUPPORTED.items():
        if content.startswith(magic):
            raise InputError(f"This is {kind}, which is not supported yet. Save the table as CSV.")
    return content


def empty_file() -> InputError:
    return InputError("The file is empty. Choose a file with a table in it.")


def _read(stream: io.BufferedIOBase) -> bytes:
    """Piece by piece, because a small gzip file can unpack to any size."""
    content = io.BytesIO()
    with stream:
        while piece := stream.read(BLOCK):
            content.write(piece)
            _check_size(content.tell())
    return content.getvalue()


def _is_binary(text: str) -> bool:
    # A stray control character is common in exports; random bytes are one tenth controls.
    controls = sum(text.count(chr(code)) for code in range(32) if chr(code) not in "\t\n\r\f\x1b")
    return controls > 1 + len(text) / 20


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds more than the limit of {MAX_BYTES / 2**20:g} MiB of text. "
            "Keep only the columns you need, or use a sample of the rows."
        )
