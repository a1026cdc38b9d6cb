"""Files of every format give what their CSV gives."""

import gzip
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from dpcomp.errors import InputError
from dpcomp.export import npy_bytes
from dpcomp.planning.sources import describe, open_content, open_source
from dpcomp.tables import converted, limits
from dpcomp.tasks.ranges.workload_files import read_ranges
from tests.tables.support import workbook

HEADER = ["name", "price", "day"]
ROWS = [["Ana", 1.234, date(2024, 1, 2)], ["Bo", None, date(2024, 3, 4)], ["Cy", 5.678, None]]
CSV = b"name,price,day\nAna,1.234,2024-01-02\nBo,,2024-03-04\nCy,5.678,\n"


def parquet_of(**columns):
    parquet.write_table(pa.table(columns), saved := io.BytesIO())
    return saved.getvalue()


def facts(content, **overrides):
    described = describe(open_content(content, overrides))
    keys = ("name", "type", "count", "min", "max", "missing")
    return [[column[key] for key in keys] for column in described["columns"]]


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/table", content)
        archive.writestr("README.txt", "About the table")
    return packed.getvalue()


COLUMNS = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
FILES = {
    "xlsx": workbook(Data=[HEADER, *ROWS]),
    "title and total": workbook(Data=[["Prices"], [], HEADER, *ROWS, ["Total", 6.912]]),
    "margins": workbook(Data=[[], *([None, None, *row] for row in [HEADER, *ROWS])]),
    "cover sheet": workbook(About=[["Prices of 2024"]], Empty=[], Data=[HEADER, *ROWS]),
    "errors": workbook(Data=[HEADER, ROWS[0], ["Bo", "#DIV/0!", "2024-03-04"], ROWS[2]]),
    "parquet": parquet_of(**COLUMNS),
    "parquet of other types": parquet_of(
        name=pa.array(COLUMNS["name"]).dictionary_encode(),
        price=[Decimal("1.234"), None, Decimal("5.678")],
        day=pa.array([datetime(2024, 1, 2), datetime(2024, 3, 4), None], pa.timestamp("ms", "UTC")),
        tags=[[1], [], [2]],
    ),
    "parquet of short floats": parquet_of(
        **COLUMNS | {"price": pa.array(COLUMNS["price"], "float32")}
    ),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
@pytest.mark.parametrize("kind", FILES)
def test_a_format_changes_nothing(kind, pack, tmp_path):
    assert facts(pack(FILES[kind])) == facts(CSV)


def test_a_gzipped_array_is_read():
    assert open_content(gzip.compress(npy_bytes(np.arange(3)))).counts.tolist() == [0, 1, 2]


def test_a_sheet_is_named_and_can_be_chosen():
    content = workbook(Old=[["n"], [1], [2]], New=[["n"], [3], [4]])
    assert "'Old' is read. The workbook also has 'New'" in open_content(content).describe().notes[0]
    for sheet in ("new", "2"):
        assert open_content(content, {"sheet": sheet}).numbers(["n"]).values.tolist() == [[3], [4]]
    with pytest.raises(InputError, match=r"no sheet 'x'\. The sheets are 'Old', 'New'"):
        open_content(content, {"sheet": "x"})


def test_a_line_of_a_sheet_is_its_row():
    table = open_content(workbook(Data={"B3": "net\npay", "B4": 1, "B5": 2}))
    assert (table.names, table.reading["header_line"]) == (("net pay",), 3)


def test_a_workload_comes_in_any_format():
    for content in (workbook(Data=[["Lo", "Hi"], [0, 3]]), parquet_of(lo=[0], hi=[3])):
        ranges = read_ranges("mine", open_content(content))
        assert (ranges.lo.tolist(), ranges.hi.tolist()) == ([[0]], [[3]])


def test_a_stray_cell_in_the_far_corner_is_refused_and_harms_nothing():
    with pytest.raises(InputError, match="stray cells"):
        open_content(workbook(Data={"A1": "n", "A2": 1, "XFD1048576": 2}))


def test_other_archives_and_empty_sheets_are_explained():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("people.csv", CSV)
        archive.writestr("pets.csv", CSV)
    with pytest.raises(InputError, match=r"zip archive holds 'people\.csv', 'pets\.csv'"):
        open_content(packed.getvalue())
    with pytest.raises(InputError, match=r"sheet 'Data'.*empty"):
        open_content(workbook(Data=[]))


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
@pytest.mark.parametrize("limit", ["MAX_COLUMNS", "MAX_LINES", "MAX_HELD_BYTES"])
def test_limits_hold_in_every_format(kind, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=r"limit|over 2"):
        open_content(FILES[kind])


def test_months_from_pandas_are_dates():
    months = pd.DataFrame({"m": pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M")})
    assert facts(months.to_parquet()) == [["m", "date", 2, "2024-01-01", "2024-03-01", 1]]


def test_a_name_that_is_merged_downwards_stands_in_each_row():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(Data=[["k", "n"], ["a", 1], [None, 2], [None, 3]]))
    )
    book.active.merge_cells("A2:A3")
    book.save(saved := io.BytesIO())
    assert [row[0] for row in open_content(saved.getvalue()).preview()][:2] == ["a", "a"]


@pytest.mark.parametrize("ending", ["xls", "xlsx", "ods"])
def test_a_workbook_that_libreoffice_saved(ending):
    table = open_source(Path(__file__).with_name("libreoffice") / f"sales.{ending}")
    assert table.names == ("Branch", "Day", "Units", "Takings")
    assert table.describe().rows == 6
    _, day, units, takings = table.describe().columns
    assert (day.min, day.max) == ("2031-03-01", "2031-03-14")
    assert (units.count, units.max, takings.min, takings.max) == (5, 31, 57.79, 1291.68)
    assert "Totals were left out: 3 rows" in " ".join(table.describe().notes)


@pytest.mark.parametrize("ending", ["dta", "sav"])
def test_value_labels_name_and_order_the_categories(ending, tmp_path):
    frame = pd.DataFrame({"health": [3, 1, 2, 1], "age": [31, 99, 45, 27]})
    labels = {"health": {1: "Poor", 2: "All right", 3: "Fine"}, "age": {99: "Refused"}}
    getattr(pyreadstat, f"write_{ending}")(frame, tmp_path / "f", variable_value_labels=labels)
    table = open_source(tmp_path / "f", {"missing": "99"})
    assert table.orders == {"health": ("Poor", "All right", "Fine")}
    assert table.preview(1) == [["Fine", "31"]]
    assert table.describe().columns[1].max == 45
    assert "99 for 'Refused'" in table.describe().notes[0]


@pytest.mark.parametrize("version", [5, 8])
def test_a_sas_transport_file(version, tmp_path):
    frame = pd.DataFrame(COLUMNS)
    pyreadstat.write_xport(frame, tmp_path / "f", file_format_version=version)
    assert facts((tmp_path / "f").read_bytes()) == facts(CSV)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (bytes(12) + b"\xc2\xea\x81\x60" + bytes(999), "SAS"),
        (b'{"a":1}\n{"a":"x"}\n', "JSON Lines"),
    ],
)
def test_a_file_that_its_library_refuses_is_named(content, kind):
    with pytest.raises(InputError, match=f"This {kind} file is damaged"):
        open_content(content)


def test_a_conversion_is_bounded_in_time(monkeypatch):
    monkeypatch.setattr(converted, "_MOST_SECONDS", 0.01)
    with pytest.raises(InputError, match="past the limit"):
        open_content(b'{"a":1}\n{"a":2}\n')


def test_the_size_limit_applies_inside_a_zip(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 10_000)
    with pytest.raises(InputError, match="more than the limit"):
        open_content(zipped(b"1\n" * 100_000))


def test_decimals_in_a_frame_are_numbers():
    (price,) = open_source(pd.Series([Decimal("1.234"), None, Decimal("5.678")])).describe().columns
    assert (price.count, price.min, price.max) == (2, 1.234, 5.678)
