"""The interface of a table, from a file and from a DataFrame."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from dpcomp.errors import InputError
from dpcomp.tables.columns import ColumnSummary
from dpcomp.tables.opening import open_table
from dpcomp.tables.text import records
from dpcomp.tables.typed_tables import FrameTable

PEOPLE = b"name,Age,joined\nAna,31,2024-01-31\nBo,n/a,2023-12-01\nCy,old,\nDi,58,2024-03-02\n"


def test_a_path_is_described(tmp_path: Path) -> None:
    path = tmp_path / "people.csv"
    path.write_bytes(PEOPLE)
    table = open_table(path)
    assert table.reading == {
        "format": "text",
        "encoding": "utf-8",
        "separator": ",",
        "header_line": 1,
        "first_data_line": 2,
    }
    assert table.preview(2) == [["Ana", "31", "2024-01-31"], ["Bo", "n/a", "2023-12-01"]]
    assert table.describe().columns == (
        ColumnSummary("name", "text", 4, None, None, 0, 0, (), None),
        ColumnSummary("Age", "number", 2, 31, 58, 1, 1, ("old",), None),
        ColumnSummary("joined", "date", 3, "2023-12-01", "2024-03-02", 1, 0, (), None),
    )


def test_numbers_keep_every_row_and_name_what_is_unreadable() -> None:
    numbers = open_table(PEOPLE).numbers([" age "])
    assert_array_equal(numbers.values[:, 0], [31, np.nan, np.nan, 58])
    assert numbers.notes == ("Column 'Age' has 1 cell with no usable number, such as 'old'.",)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["height"], "no column 'height'.*'name', 'Age', 'joined'"),
        (["name"], "holds text, such as 'Ana'"),
        (["joined"], "holds dates"),
        ([], "at least one"),
    ],
)
def test_unusable_columns_are_refused(names: list[str], cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        open_table(PEOPLE).numbers(names)


def test_names_that_differ_only_in_case_must_be_typed_exactly() -> None:
    table = open_table(b"age,AGE\n1,2\n")
    assert table.find("AGE") == "AGE"
    with pytest.raises(InputError, match="fits several"):
        table.find("Age")


def test_a_frame_reads_like_its_file() -> None:
    frame = pd.DataFrame({"n": [1, None, 3], "price": ["1,5", "2,25", None], 7: ["a", "b", "c"]})
    from_file = open_table(frame.to_csv(index=False, float_format="%g").encode())
    assert FrameTable(frame).describe() == from_file.describe()
    assert_array_equal(FrameTable(frame).numbers(["price"]).values[:, 0], [1.5, 2.25, np.nan])


def test_an_empty_frame_is_refused() -> None:
    with pytest.raises(InputError, match="no data rows"):
        FrameTable(pd.DataFrame({"age": []}))


class TestSeveralChunks:
    BODY = "age;weight\n" + "".join(f"{n % 90};{n}\n" for n in range(1000))

    @pytest.fixture(autouse=True)
    def chunks_of_a_hundred_rows(self, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setattr(records, "CHUNK_CELLS", 100 * (2 + records.SPARE_FIELDS + 1))

    def test_the_last_row_can_settle_the_decimal_mark(self) -> None:
        table = open_table(f"{self.BODY}1;1.250\n2;0,5\n".encode())
        assert table.numbers(["weight"]).values[:, 0].tolist() == [*range(1000), 1250, 0.5]

    @pytest.mark.parametrize("total", ["Total;499500", ";499500", "44100;499500"])
    def test_a_total_of_all_chunks_is_left_out(self, total: str) -> None:
        assert open_table(f"{self.BODY}{total}\n".encode()).describe().rows == 1000

    def test_an_outlier_in_the_last_row_is_kept(self) -> None:
        assert open_table(f"{self.BODY}40;9876543\n".encode()).describe().rows == 1001

    @pytest.mark.parametrize("line", [500, 501, 502])
    def test_a_long_row_is_refused_at_the_edge_of_a_chunk(self, line: int) -> None:
        lines = self.BODY.splitlines()
        lines[line - 1] += ";7" * 20
        with pytest.raises(InputError, match=f"Line {line} has more fields"):
            open_table("\n".join(lines).encode()).describe()
