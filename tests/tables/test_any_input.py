"""Properties that hold for every file."""

import csv
import io
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.errors import InputError
from dpcomp.tables.table import open_table

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

PIECES = [
    *',,;\t| "\n\n\n\r.-#:\0\x1e\x1f\xa0é',
    *["0", "1", "25", "1,5", "1.234", "1e999", "2020", "age", "NA", "Total", "sep=", "1/2/2024"],
]
table_like = st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode)


@seeded
@given(st.binary(max_size=200) | table_like)
def test_any_bytes_give_a_result_or_an_input_error(content: bytes) -> None:
    with suppress(InputError):
        table = open_table(content)
        description = table.describe()
        assert all(len(row) == len(table.names) for row in table.preview())
        for column in description.columns:
            assert column.count + column.missing + column.unparsed == description.rows
            if column.type == "number" and not column.problem:
                assert len(table.numbers([column.name]).values) == description.rows


@seeded
@given(
    cents=st.lists(st.tuples(*[st.integers(-(10**8), 10**8)] * 2), min_size=1, max_size=3),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".,", ",.", ", ", ".'"]),
)
def test_written_numbers_are_read_back(
    cents: list[tuple[int, int]], separator: str, marks: str
) -> None:
    rows = [[value / 100 for value in row] for row in cents]
    spelling = str.maketrans(".,", marks)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["x", "y"])
    writer.writerows([f"{value:,.2f}".translate(spelling) for value in row] for row in rows)
    assert open_table(text.getvalue().encode()).numbers(["x", "y"]).values.tolist() == rows
