"""A file as people save it gives the clean file's numbers, or a message that names the cause."""

import gzip
import re
from collections.abc import Callable

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dpcomp.errors import InputError
from dpcomp.tables.opening import open_table

CLEAN = {
    "wide": "name,age,city,weight\nAna,31,Köln,61.5\nBo,45,Leeds,80.25\nZoë,27,Köln,55\n",
    "two numbers": "age,weight\n31,61.5\n45,80.25\n27,55\n",
    "one column": "weight\n61.5\n80.25\n55\n",
}


def each_line(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def with_total(text: str) -> str:
    commas = text.splitlines()[0].count(",")
    return f"{text}Total{',' * commas or chr(10)}196.75\n"


QUIRKS: dict[str, Callable[[str], str | bytes]] = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", " "),
    "aligned with spaces": each_line(lambda line: " " + line.replace(",", "   ") + " "),
    "space after comma": lambda text: text.replace(",", ", "),
    "declared separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": lambda text: text.replace(",", " ").replace(".", ","),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "closing separator": each_line(lambda line: line + ","),
    "capitals": str.upper,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n  \n"),
    "rows of separators": lambda text: text + ",,,\n,,,\n",
    "title": lambda text: "Survey of 2024\n\n" + text,
    "comments": lambda text: "# exported 2024-01-31\n# by Ana\n" + text,
    "total": with_total,
    "footnote": lambda text: text + "\nSource: our survey, spring 2024\n",
    "utf-8 with mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "commas that pad a file of semicolons": each_line(lambda line: line.replace(",", ";") + ";;,,"),
    "notes of several lines": lambda text: text + '\n"Note: figures\nare rounded"\n© Office\n',
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("shape", CLEAN)
@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_changes_nothing(quirk: str, shape: str) -> None:
    content = QUIRKS[quirk](CLEAN[shape])
    table = open_table(content if isinstance(content, bytes) else content.encode())
    assert ",".join(table.names).lower() == CLEAN[shape].splitlines()[0]
    assert table.numbers(["weight"]).values[:, 0].tolist() == [61.5, 80.25, 55]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\xa0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["−5", "(6)", "7-", "-.5"], [-5, -6, -7, -0.5]),
        (["$5", "6 €", "7%", "1e3", "１２"], [5, 6, 7, 1000, 12]),
        (["1", "NA", "?", "#DIV/0!", "", "2"], [1, np.nan, np.nan, np.nan, np.nan, 2]),
    ],
)
def test_spellings_of_numbers(cells: list[str], expected: list[float]) -> None:
    text = "kind;value\n" + "".join(f"a;{cell}\n" for cell in cells)
    assert_array_equal(open_table(text.encode()).numbers(["value"]).values[:, 0], expected)


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31|2024-02-01",
        "2024/01/31|2024/02/01",
        "31/01/2024|01/02/2024",
        "1/31/24|2/1/24",
        "31.01.2024|01.02.2024",
        "31 Jan 2024|1 FEB 2024",
        "January 31st, 2024|Feb. 1 2024",
        "Wed, 31 Jan 2024 00:00:00 GMT|Thursday 1 February 2024",
        "31-Jan-24|01-Feb-24",
        "31. Januar 2024|1. Februar 2024",
        "31 de enero de 2024|1 février 2024",
        "31. 1. 2024|1. 2. 2024",
        "01.31.2024|02.01.2024",
        "2024-01-31 00:00:00+00|Feb-24",
        "2024年1月31日|2024年2月",
        "1/31/2024 12:00 AM|2/1/2024 12:00 AM",
        "2024-01-31T01:00+01:00|2024-02",
    ],
)
def test_spellings_of_dates(cells: str) -> None:
    text = "kind;day\na;" + cells.replace("|", "\nb;")
    _, day = open_table(text.encode()).describe().columns
    assert (day.type, day.min, day.max) == ("date", "2024-01-31", "2024-02-01")


def test_a_date_that_reads_both_ways_is_not_guessed() -> None:
    (day,) = open_table(b"day\n01/02/2024\n03/04/2024\n").describe().columns
    assert day.min is None
    assert "day or the month" in str(day.problem)


@pytest.mark.parametrize(
    ("text", "names", "last_column"),
    [
        ("age,age,\n1,2,3\n4,5,6\n", "age age_2 column3", [3, 6]),
        ("age,age,\n1,2,\n4,5,\n", "age age_2", [2, 5]),
        ("a,a,a_2\n1,2,3\n", "a a_3 a_2", [3]),
        ("Ana,31\nBo,45\n", "column1 column2", [31, 45]),
        ("31\n45\n", "column1", [31, 45]),
        ("1.5e+00 2.5e+00\n3.5e+00 4.5e+00\n", "column1 column2", [2.5, 4.5]),
        ("age,weight\nyears,kg\n31,61\n45,80\n", "age weight", [61, 80]),
        ("land,2019,2020\nA,5,6\nB,6,7\n", "land 2019 2020", [6, 7]),
        ("land,2020\nA,5\nB,6\n", "land 2020", [5, 6]),
        ("Ana,2020\nBo,1990\nCy,1985\n", "column1 column2", [2020, 1990, 1985]),
        ("0,1\n5.5,3.5\n4.5,2.5\n", "0 1", [3.5, 2.5]),
        (",0\n0,5.5\n1,4.5\n", "column1 0", [5.5, 4.5]),
        ("0,1\n2,3\n", "column1 column2", [1, 3]),
        ("x,y\n#DIV/0!,1\n2,3\n4,5\n", "x y", [1, 3, 5]),
        ("age\nabout 40\n31\n45\n", "age", [np.nan, 31, 45]),
        ("sex,age\nf,forty\nm,31\nf,45\n", "sex age", [np.nan, 31, 45]),
    ],
)
def test_the_header_is_told_from_data(text: str, names: str, last_column: list[float]) -> None:
    table = open_table(text.encode())
    assert table.names == tuple(names.split())
    assert_array_equal(table.numbers(table.names[-1:]).values[:, 0], last_column)


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("k,v\nA,1\nB,2\nC,4\nAll,7\n", [1, 2, 4], "left out.*line 5"),
        ("k,v\nA,1\nB,2\nC,4\n,7\n", [1, 2, 4], "left out.*line 5"),
        ("k,v\nA,1\nB,2\nTotal,3\nMedian,1.5\nMax,2\n", [1, 2], "left out: 3 rows"),
        ("u,v\n1,2\n3,4\n5,6\n9,12\n", [2, 4, 6], "left out.*line 5"),
        ("k,v\nA,1\nB,2\nSubtotal,3\nC,4\nSubtotal,4\n", [1, 2, 4], "left out: 2 rows"),
        ("k,v\nA,1\nB,2\nAverage,1.5\n", [1, 2], "left out: 1 row"),
        ("k,v\nGood,1\nPoor,2\nAverage,7\n", [1, 2, 7], "totals count as records.*line 4"),
        ("k,v\nTotal,3\nA,1\nB,2\n", [1, 2], "left out.*line 2"),
        ("k,v\nmale,1\ntotal,1\nmale,2\ntotal,2\n", [1, 2], "left out: 2 rows"),
        ("k,v\nAna,1\nBo,2\nMax,3\n", [1, 2, 3], "^$"),
        ("u,v\n1,2\n3\n5,6\n", [2, np.nan, 6], "Too few fields.*line 3"),
        ("u,v\n1,2\n\nu,v\n5,6\n", [2, 6], "Repeated headers.*line 4"),
        (
            "k,u,v\nN,1,1\nN Total,,1\nS,2,2\nS Total,,2\nTotal,,3\n",
            [1, 2],
            "left out: 3 rows[^:]*$",
        ),
        ("k,u,v\nN,m,1\nN,Total,1\nS,m,2\n", [1, 1, 2], "totals count as records.*line 3"),
        ('"u" "v"\n"1" 30 100\n"2" 40 200\n', [100, 200], "^$"),
        ('"v"\n"1" 100\n"2" 200\n', [100, 200], "^$"),
        ("v\n1\n\n\n2\n", [1, 2], "Empty lines were skipped: 2 rows, first on line 3"),
        ('k,v\n"A,1\nB",2\nC,3\n', [2, 3], "stray quote"),
    ],
)
def test_odd_rows_are_accounted_for(text: str, values: list[float], note: str) -> None:
    numbers = open_table(text.encode()).numbers(["v"])
    assert_array_equal(numbers.values[:, 0], values)
    assert re.search(note, " ".join(numbers.notes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k;v\nA;1.234\nB;2.345\n", "ambiguous.*'1.234'"),
        ('k,v\nA,"1,234"\nB,"2,345"\n', "ambiguous.*'1,234'"),
        ("k;v\nA;1,5\nB;2.500\nC;3.25\nD;4,5\n", "mixes.*'3.25' and '1,5'"),
        ("Weight, kg\n61,5\n72,5\n", "'61,5' is one number or several"),
        ("61,5\n72,05\n", "'72,05' is one number or several"),
        ("u v\n1 200\n3 400\n", "'1 200' is one number or several"),
        ("u,v\n1,2\n3,4,5\n6,7\n", "Line 3 has more fields.*'5'"),
        ('u,v\n1,2\n3,"4\n5,6\n', "quote opens on line 3"),
        ('"u,v"\n"1,2"\n"3,4"\n', "Whole lines are in quotes"),
        ("u,v\n1,2\n3,4\n\nPrices\nx,y\n5,6\n7,8\n", "Line 6 seems to start a second table"),
        ("u,v\n1,2\nv,u\n3,4\n", "Line 3 repeats the header.*another order"),
        ("u,v\n", "no data rows"),
        ("u,v\n1,\n2,\n", "has no values"),
        ('[{"u": 1, "v": 2}]', "JSON"),
        ('// mine\n{"u":1,"v":2}\n{"u":3,"v":4}\n', "JSON"),
        ("<!DOCTYPE html>\n<p>Sign in</p>\n", "HTML"),
        ("u," * 5001 + "\n" + "1," * 5001, "limit is 5,000"),
    ],
    ids=lambda value: value[:30],
)
def test_the_cause_of_a_refusal_is_named(text: str, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        open_table(text.encode()).numbers(["v"])


@pytest.mark.parametrize(
    ("text", "names", "last_column"),
    [
        ("# run 7\n# a,b\n1,2\n4,5\n", "a|b", [2, 5]),
        ("# a,b\n1.5 2\n4 5.5\n# the end of the run\n", "a|b", [2, 5.5]),
        ("# two words\nage pay\n31 5000.5\n45 6000\n", "age|pay", [5000.5, 6000]),
        ("#,name,age\n1,Ana,31\n2,Bo,45\n", "#|name|age", [31, 45]),
        ("# of kids,name,age\n1,Ana,31\n2,Bo,45\n", "# of kids|name|age", [31, 45]),
        ("Name, first\tage\nLee, Ann\t31\nKim, Bo\t45\n", "Name, first|age", [31, 45]),
        ("colour,n\n#ff0000,3\n#00ff00,5\n", "colour|n", [3, 5]),
        ("Site,Hill\nHeight,25\nyear,t\n2020,3\n2021,4\n2022,9\n", "year|t", [3, 4, 9]),
        ("Sales report;North;Draft\nDay;Sum;N\n1;4,5;1\n2;6,5;2\n", "Day|Sum|N", [1, 2]),
        ("land,1990,2000,2018\nA,5,6,7\nB,15,16,17\n", "land|1990|2000|2018", [7, 17]),
        (",M,,F,\nk,n,%,n,%\nA,5,6,7,8\nB,1,2,3,4\n", "k|M n|M %|F n|F %", [8, 4]),
        (
            "id   age   wt\n1     34   70.5\n2          82.0\n3     29\n",
            "id|age|wt",
            [70.5, 82, np.nan],
        ),
        ("City          Pop\nNew York     8804\nSan Jose      675\n", "City|Pop", [8804, 675]),
        ("  age pay\n1  34 520\n2  51 610\n", "column1|age|pay", [520, 610]),
        ("k |  n   pct\n--+---------\n1 |  2   2.9\n2 |  8  11.6\n", "k|n|pct", [2.9, 11.6]),
        ("k;v\nA;1,5 p\nB;2,25*\nC;: c\nD;[x]\nE;3 (e)\n", "k|v", [1.5, 2.25, np.nan, np.nan, 3]),
    ],
)
def test_published_layouts(text: str, names: str, last_column: list[float]) -> None:
    table = open_table(text.encode())
    assert table.names == tuple(names.split("|"))
    assert_array_equal(table.numbers(table.names[-1:]).values[:, 0], last_column)


def test_a_top_code_among_bands_is_a_band() -> None:
    assert open_table(b"age,n\n0-64,500\n65+,130\n").describe().columns[0].type == "text"


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("Sales;North;Draft\nDay;Amount;Units\n1;4;1\n2;6;2\n", "header_line"),
        ("a;b|c\nd;e|f\n", "separator"),
    ],
)
def test_a_doubt_about_the_layout_names_its_override(text: str, field: str) -> None:
    with pytest.raises(InputError, match="does not show whether") as refusal:
        open_table(text.encode())
    assert refusal.value.field == field
