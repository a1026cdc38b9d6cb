from pathlib import Path

import pandas as pd
import pytest

from dpcomp.errors import InputError
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ranges(workload, counts=(1,) * 8):
    run = plan_ranges(
        RangeOptions.parse_local(algorithms="identity", workload=workload),
        RunContext(open_source(counts)),
    )
    queries = run.plan.problem.workload
    return queries.lo.tolist(), queries.hi.tolist()


def test_columns_are_matched_by_name():
    Path("q.csv").write_text("Hi_1,lo 0,LO1,hi0\n2,0,1,1\n")
    assert ranges("q.csv", [[1, 1, 1], [1, 1, 1]]) == ([[0, 1]], [[1, 2]])


def test_a_last_range_that_looks_like_a_total_is_kept():
    Path("q").write_text("lo,hi\n0,1\n1,2\n2,4\n3,7\n")
    assert ranges("q") == ([[0], [1], [2], [3]], [[1], [2], [4], [7]])


def test_a_dataframe_lists_ranges():
    assert ranges(pd.DataFrame({"lo": [0, 2], "hi": [7, 2]})) == ([[0], [2]], [[7], [2]])


def test_a_standard_name_means_a_file_only_as_a_path():
    Path("prefix").write_text("lo,hi\n2,3\n")
    assert ranges("Prefix") == ([[0]] * 8, [[cell] for cell in range(8)])
    assert ranges("./prefix") == ranges(Path("prefix")) == ([[2]], [[3]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("from,to\n0,1\n", "lo,hi"),
        ("lo,hi\n0,1\n5,2\n", "Query 2 .* ends before it starts"),
        ("lo,hi\n0,8\n", "outside the domain"),
        ("lo,hi\n0,1\n2,\n0,3\n", "Query 2 .* missing"),
        ("lo0,hi0,lo1,hi1\n0,1,0,1\n", "2D ranges"),
    ],
)
def test_a_faulty_file_is_refused(content, cause):
    Path("q.csv").write_text(content)
    with pytest.raises(InputError, match=cause) as refusal:
        ranges("q.csv")
    assert refusal.value.field == "workload"


@pytest.mark.parametrize(
    ("typed", "cause"), [("My/Ranges.csv", "file “My/Ranges.csv”"), ("Suffix", "“Suffix”. Choose")]
)
def test_a_missing_workload_is_named_as_typed(typed, cause):
    with pytest.raises(InputError, match=cause):
        ranges(typed)
