"""From a file or its bytes to a stream of text: gzip, zip, encoding and line ends."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from bs4 import UnicodeDammit

from dpcomp.errors import InputError, refusing
from dpcomp.tables import limits
from dpcomp.wording import listed

BLOCK = 2**18
GZIP = b"\x1f\x8b"
_TAIL_BYTES = 2**16
_BESIDE_A_TABLE = re.compile(r"(?:^|/)(?:\.|__MACOSX|readme|licen[cs]e)|(?:/|\.pdf|\.md)$", re.I)

Origin = Path | bytes


@contextmanager
def unpacked(origin: Origin) -> Iterator[IO[bytes]]:
    """The content, from its start."""
    try:
        with io.BytesIO(origin) if isinstance(origin, bytes) else origin.open("rb") as file:
            magic = file.read(4)
            limits.check_size(file.seek(0, io.SEEK_END), most_bytes(origin))
            file.seek(0)
            stream: Any = gzip.GzipFile(fileobj=file) if magic.startswith(GZIP) else file
            yield _only_table(file) if magic == b"PK\x03\x04" else stream
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(
            "The packed file is cut short or damaged. Download or save it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror or error}.") from error


def _only_table(file: IO[bytes]) -> IO[bytes]:
    """The table in a zip archive. A workbook is such an archive too, and stays as it is."""
    closed = "This zip archive has a password or an unusual packing. Unpack it first."
    with refusing(closed, RuntimeError, ValueError):
        archive = zipfile.ZipFile(file)
        if any(name.startswith(("xl/", "xl\\", "content.xml")) for name in archive.namelist()):
            file.seek(0)
            return file
        names = [name for name in archive.namelist() if not _BESIDE_A_TABLE.search(name)]
        if len(names) != 1:
            held = listed(names) if names else "no table"
            raise InputError(f"This zip archive holds {held}. Unpack it, and choose the table.")
        # The other methods unpack without a bound on memory.
        if archive.getinfo(names[0]).compress_type > zipfile.ZIP_DEFLATED:
            raise InputError(closed)
        return archive.open(names[0])


def most_bytes(origin: Origin) -> int:
    return limits.MAX_HELD_BYTES if isinstance(origin, bytes) else limits.MAX_FILE_BYTES


def empty_file() -> InputError:
    return InputError("The file is empty. Choose a file with a table in it.")


class Source:
    """A file's text, in which every line ends in a line feed. It is never held whole."""

    def __init__(self, origin: Origin, encoding: str | None = None) -> None:
        self._origin, self._errors = origin, "strict" if encoding else "replace"
        self.has_stray_bytes = False
        sample, ending, self.size = _survey(origin)
        self.encoding = encoding or (
            UnicodeDammit(sample, user_encodings=["utf-8", "cp1252"]).original_encoding
        )
        self.last_lines = ending.decode(self.encoding or "utf-8", "replace").splitlines()[1:]
        if _is_binary(next(self._texts(BLOCK), "")):
            raise InputError(
                "This is not a text file. Save the table as CSV in UTF-8, or give its encoding."
            )

    def blocks(self, size: int = BLOCK) -> Iterator[str]:
        """The text from its start, in runs of whole lines."""
        for text in self._texts(size):
            if "\r" in text:
                # Python's csv module writes two carriage returns on Windows unless told otherwise.
                text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            # Joined files have byte-order marks midway; old exports end in NULs or Ctrl-Z.
            text = text.replace("\ufeff", "").replace("\0", " ").removesuffix("\x1a")
            self.has_stray_bytes |= "\ufffd" in text
            if text:
                _check_lines(text)
                yield text if text.endswith("\n") else text + "\n"

    def _texts(self, size: int) -> Iterator[str]:
        with (
            unpacked(self._origin) as stream,
            io.TextIOWrapper(stream, self.encoding, self._errors, newline="") as text,
        ):
            try:
                while block := text.read(size):
                    yield block + text.readline(limits.MAX_LINE_LENGTH + 1)
            except UnicodeError as error:
                raise InputError(
                    f"The file is not {self.encoding} text. Choose another encoding.", "encoding"
                ) from error


def _survey(origin: Origin) -> tuple[bytes, bytes, int]:
    """Check the limits. Gives a part that shows the encoding, the last bytes, and the size."""
    size, lines, sample, mark, ending = 0, 0, b"\n", b"", b""
    with unpacked(origin) as stream:
        while piece := stream.read(BLOCK) + stream.readline(BLOCK):
            limits.check_size(size := size + len(piece), most_bytes(origin))
            line_feeds = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
            limits.check_length(lines := lines + (line_feeds or piece.count(b"\r")))
            if sample == b"\n" and not piece.isascii():
                sample = piece  # The first accent may come late.
            mark, ending = mark or piece[:4], (ending + piece[-_TAIL_BYTES:])[-_TAIL_BYTES:]
    if not size:
        raise empty_file()
    # A line end of UTF-16 or UTF-32 may have been cut after its first byte.
    return sample + bytes(-len(sample) % 4), mark + ending, size


def _check_lines(text: str) -> None:
    most = limits.MAX_LINE_LENGTH
    if len(text) > most and max(map(len, text.split("\n"))) > most:
        raise InputError(
            f"A line is longer than the limit of {most:,} characters. "
            "Save the table as CSV, with one record on each line."
        )


def _is_binary(text: str) -> bool:
    # A stray control character is common in exports; random bytes are one tenth controls.
    controls = sum(text.count(chr(code)) for code in range(32) if chr(code) not in "\t\n\r\f\x1b")
    return controls > 1 + len(text) / 20
