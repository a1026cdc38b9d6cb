"""Properties that hold for every file."""

import csv
import gzip
import io
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.errors import InputError
from dpcomp.planning.histograms import bin_data
from dpcomp.tables.opening import open_table
from dpcomp.tables.text import regular, rows
from dpcomp.tasks.ranges.options import RangeOptions
from tests.tables.support import workbook

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

FRAME = pd.DataFrame({"n": [1.5, 2], "day": pd.to_datetime(["2024-01-31", None]), "s": ["a", "b"]})
SOUND = [FRAME.to_parquet(), gzip.compress(FRAME.to_csv().encode(), mtime=0)]
SOUND += [workbook(Data=[["n"], [1]])]
PIECES = [
    *',,;\t| "\n\n\n\r.-#:\0\x1e\x1f\xa0é',
    *["0", "1", "25", "1,5", "1.234", "1e999", "2020", "age", "NA", "Total", "sep=", "1/2/2024"],
]
table_like = st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode)


@st.composite
def damaged(draw):
    content = bytearray(draw(st.sampled_from(SOUND)))
    for place in draw(st.lists(st.integers(0, len(content) - 1), min_size=1, max_size=3)):
        content[place] = draw(st.integers(0, 255))
    return bytes(content)


@pytest.mark.slow
@settings(seeded, max_examples=200)
@given(st.binary(max_size=200) | table_like | damaged())
def test_any_bytes_give_a_result_or_an_input_error(content: bytes) -> None:
    with suppress(InputError):
        table = open_table(content)
        description = table.describe()
        assert all(len(row) == len(table.names) for row in table.preview())
        for column in description.columns:
            assert column.count + column.missing + column.unparsed == description.rows
            if column.type == "number" and not column.problem:
                assert len(table.numbers([column.name]).values) == description.rows
        for name in table.names:
            assert (
                bin_data(table, RangeOptions(columns=(name,))).histogram.counts.sum()
                <= description.rows
            )


records = st.lists(
    st.tuples(
        st.sampled_from(["Ana", "Zoë Ek", "O'Neil, Jo", 'the "boss"', "a;b", "two\nlines"]),
        st.integers(-(10**8), 10**8),
        st.none() | st.integers(0, 999),
        st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    ),
    max_size=12,
).map(lambda drawn: [("Bo", 123456, 7, date(2024, 1, 31)), *drawn, ("Cy", 5, 0, date(1999, 2, 3))])


@pytest.mark.slow
@settings(seeded, max_examples=300)
@given(
    table=records,
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".,", ",.", ", ", ".'", ",\xa0"]),
    money=st.sampled_from(["{}", "${}", "{} €", " {} "]),
    minus=st.sampled_from("-−"),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    gap=st.sampled_from(["", "NA", "n/a", "-", "#N/A"]),
    above=st.sampled_from([[], [["Survey"], []], [["Exported:", "2024-01-31"], []]]),
    below=st.sampled_from([[], [[], ["Source: our survey"]], [["# the end"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_a_table_in_any_convention_is_read_back(
    table, separator, marks, money, minus, day, gap, above, below, quoting, line_end, encoding, pack
):
    spelling = str.maketrans(".,-", marks + ("-" if encoding == "cp1252" else minus))
    lines = [
        [
            name,
            money.format(f"{cents / 100:,.2f}".translate(spelling)),
            gap if n is None else n,
            when.strftime(day),
        ]
        for name, cents, n, when in table
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*above, ["Name", "Net pay", "N", "Day"], *lines, *below])
    read = open_table(pack(text.getvalue().encode(encoding)))
    columns, _ = read.spool(["net pay", "n", "day"])
    expected = [(c / 100, n, (when - date(1970, 1, 1)).total_seconds()) for _, c, n, when in table]
    found = [np.concatenate(list(column.runs())) for column in columns]
    np.testing.assert_array_equal(np.transpose(found), np.array(expected, float))
    assert [row[0] for row in read.preview(99)] == [name for name, *_ in table]


ODD_LINES = [
    *["k,v,day", "1 Total,9,", "1,2,Total", "# a remark", "# 1,2,3"],
    *[
        "",
        ",,",
        "1,2",
        "1,2,3,",
        "Subtotal,9,x",
        "Total,9,x",
        "a,NA,?",
        "a,,x",
        "a, 7 , x",
        "a,inf,x",
    ],
    *['"a,b","1.5","x"', 'a,1,"two\nlines"', "5'10\",2,x", 'a, "1", "x"', "a,1_0,x", "a,0x10,x"],
    *["a,$5,x", "a,nan,x", "a,1e3,NA", "a,2024-01-31,x", "a,1.250,x", "a,+5,x", "a,-999,x"],
]


@pytest.mark.slow
@settings(seeded, max_examples=100)
@given(st.dictionaries(st.integers(0, 599), st.sampled_from(ODD_LINES), max_size=6))
def test_the_quick_way_reads_what_the_careful_way_reads(odd):
    lines = [odd.get(n, f"{n % 7},{n / 4},2024-01-{n % 28 + 1:02}") for n in range(600)]
    content = "\n".join(["k,v,day", "1,2.5,2024-02-01", *lines, *["1,2,2024-02-01"] * 40]).encode()

    def read():
        table = open_table(content)
        return table.describe(), table.numbers(["v"]).values.tobytes(), table.preview(700)

    careful = read()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regular, "_AT_ONCE", 500)
        patch.setattr(rows, "_BLOCK_PER_FIELD", 60)
        assert read() == careful
