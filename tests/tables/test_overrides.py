"""Each choice of the reader can be overridden, and a doubt names the choice that settles it."""

import pytest

from dpcomp.errors import InputError
from dpcomp.planning.sources import open_content

TOTALLED = "k,v\nA,1\nB,2\nTotal,3\nSource: us\n"


def column(text, **overrides):
    content = text if isinstance(text, bytes) else text.encode()
    return open_content(content, overrides).describe().columns[-1]


@pytest.mark.parametrize(
    ("text", "overrides", "expected"),
    [
        ("k;v\nA;1.234\nB;2.345\n", {"decimal": "comma"}, (2, 1234, 2345)),
        ("k;v\nA;1.234\nB;2.345\n", {"decimal": "."}, (2, 1.234, 2.345)),
        ("k,v\nA,1.234\nB,2.345\n", {"decimal": "comma"}, (2, 1234, 2345)),
        ("v\n01/02/2024\n", {"dates": "day-first"}, (1, "2024-02-01", "2024-02-01")),
        ("v\n01.02.2024\n", {"dates": "Month first"}, (1, "2024-01-02", "2024-01-02")),
        ("v\n24/01/31\n", {"dates": "year-first"}, (1, "2024-01-31", "2024-01-31")),
        ("61,5\n72,05\n", {"separator": "none"}, (2, 61.5, 72.05)),
        ("61,5\n72,05\n", {"separator": "comma"}, (2, 5, 5)),
        ("k:v\nA:1\n", {"separator": ":"}, (1, 1, 1)),
        ("1,2\n3,4\n", {"header_line": 1}, (1, 4, 4)),
        ("k,v\nA,1\nB,2\n", {"header_line": "none"}, (2, 1, 2)),
        ("a;b;c\n" * 500 + "k,v\n-,kg\nA,1\n", {"header_line": 501}, (1, 1, 1)),
        (TOTALLED, {"first_data_line": 3}, (2, 2, 3)),
        (TOTALLED, {"first_data_line": 3, "totals": "drop"}, (1, 2, 2)),
        ("@relation r\n@data\n1,2\n3,4\n", {"first_data_line": 3}, (2, 2, 4)),
        (TOTALLED, {"totals": "Keep"}, (3, 1, 3)),
        (TOTALLED, {"totals": "2"}, (1, 2, 2)),
        (TOTALLED, {"totals": [2]}, (1, 2, 2)),
        (TOTALLED, {"last_data_line": 4, "totals": "drop"}, (2, 1, 2)),
        ("# v\n1\n2\n", {"types": "# v=text"}, (2, None, None)),
        (TOTALLED, {"last_data_line": 4}, (3, 1, 3)),
        ("u,v\n1,2\n3,4\n\nx,y,z\n5,6,7\n8,9,1\n", {"last_data_line": 3}, (2, 2, 4)),
        ("k;v\nA;-200\nB;-200,0\nC;1,5\nD;k.A.\n", {"missing": "-200, K.A."}, (1, 1.5, 1.5)),
        ("v\n45322\n20240201\n1706745600\n", {"types": "V=date"}, (3, "2024-01-31", "2024-02-01")),
        ("v\n1\n2\n", {"types": {"v": "text"}}, (2, None, None)),
        ("k,v\nA,NA\nB,EU\n", {"types": "v=text"}, (2, None, None)),
        ("k,v\nA,1\nB,x\nC,y\n", {"types": "v=number"}, (1, 1, 1)),
    ],
)
def test_an_override_holds(text, overrides, expected):
    found = column(text, **overrides)
    assert (found.count, found.min, found.max) == expected


def test_an_encoding_can_be_given_and_a_wrong_one_is_refused():
    assert column("Łódź\n1\n".encode("cp1250"), encoding="Windows-1250").name == "Łódź"
    assert column("age\n1\n".encode("utf-16-le"), encoding="utf-16le").name == "age"
    with pytest.raises(InputError, match="not utf-8 text"):
        column("Köln\n1\n".encode("cp1252"), encoding="utf8")


@pytest.mark.parametrize(
    "override",
    [
        *[{"encoding": name} for name in ("klingon", "rot13", "unicode_escape", "a\0")],
        *[{"separator": mark} for mark in ('"', "ab", "5", "\n", "é")],
        *[{"header_line": "-1"}, {"decimal": "x"}, {"dates": "x"}, {"missing": "-200,0"}],
        *[{"types": "v"}, {"types": "w=text"}, {"sheet": "1"}, {"totals": "x"}],
    ],
)
def test_a_bad_override_is_named(override):
    with pytest.raises(InputError) as refusal:
        column(TOTALLED, **override)
    assert refusal.value.field in override


@pytest.mark.parametrize(
    ("cell", "field", "choice"),
    [("01/02/2024", "dates", "day-first or month-first"), ("1.234", "decimal", "point or comma")],
)
def test_a_doubt_names_the_column_and_the_choice(cell, field, choice):
    with pytest.raises(InputError, match=f"'v' is ambiguous.*{choice}") as refusal:
        open_content(f"k;v\nA;{cell}\n".encode()).spool(["v"])
    assert refusal.value.field == field


def test_another_column_settles_a_doubt_however_late():
    content = (
        b"start;end;n;m\n"
        + b"01/02/2024;01/03/2024;1.500;2\n" * 900
        + b"01/02/2024;31/03/2024;1.500;2,5\n"
    )
    assert open_content(content).numbers(["n"]).values[0, 0] == 1500
    start = open_content(content).describe().columns[0]
    assert (start.min, start.style) == ("2024-02-01", "day first")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("v\n1\n-999\n30\n", "holds -999, far from its other values"),
        ("Order date\n45322\n45400\n", "set its type to date"),
        ("v\n24/01/31\n", "'24/01/31', and is read as 2031-01-24"),
        ("v\n01-Jan-85\n14-Mar-55\n", "1985-01-01 to 2055-03-14"),
    ],
)
def test_what_a_file_cannot_show_is_pointed_out(text, note):
    assert note in " ".join(open_content(text.encode()).describe().notes)
