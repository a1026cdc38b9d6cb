import gzip
from pathlib import Path

import pytest

from dpcomp.errors import InputError
from dpcomp.tables import limits, source
from dpcomp.tables.opening import open_table
from dpcomp.tables.source import Source


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_late_first_accent_is_decoded(encoding: str) -> None:
    text = "Leeds,1\n" * source.BLOCK + "Köln,2 €\n"
    assert "".join(Source(text.encode(encoding)).blocks()) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b"", mtime=0), "empty"),
        (gzip.compress(b"age\n31\n", mtime=0)[:-5], "cut short"),
        (b"PK\x03\x04rest", "damaged"),
        (b"%PDF-1.7", "PDF"),
        (b"PAR1\x15rest", "Parquet"),
        (bytes(range(256)), "not a text file"),
        ("age\n31\n".encode("utf-16-le"), "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_content_is_refused(content: bytes, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        open_table(content)


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="No such file"):
        Source(tmp_path / "absent.csv")


def test_the_size_limit_applies_after_unpacking(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        Source(gzip.compress(b"1\n" * 1000))


def test_an_endless_line_is_refused() -> None:
    with pytest.raises(InputError, match="line is longer"):
        list(Source(b"age\n" + b"1" * (limits.MAX_LINE_LENGTH + 1) + b"\n2\n").blocks())
