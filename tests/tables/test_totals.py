"""Arithmetic tells totals from records, whatever their words."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dpcomp
from dpcomp.planning.sources import open_content
from dpcomp.tables.text import table as text_table
from dpcomp.tables.text import totals

words = st.text("bcdghjklqrvwzäøłжд合计", min_size=3, max_size=9)
LOOK_ALIKES = ["Total colectomy", "Subtotal gastrectomy", "Total", "Gesamt", "Average", "Max"]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(
    seed=st.integers(0, 2**32),
    sizes=st.lists(st.integers(3, 7), min_size=2, max_size=5),
    labels=st.lists(words, min_size=2, max_size=2, unique=True),
    subtotal=st.sampled_from([None, ["{g} {w}", ""], ["{g}", "{w}"], ["{w}", ""], ["", "{w}"]]),
    subtotals_first=st.booleans(),
    grand=st.sampled_from([None, "first", "last"]),
    is_rounded=st.booleans(),
    flag=st.sampled_from(["", " p", " ep", "*", " [r]"]),
    comments=st.lists(st.lists(words, min_size=1, max_size=6).map(" ".join), max_size=3),
    header_is_comment=st.booleans(),
    separator=st.sampled_from(",;\t"),
)
def test_totals_in_any_words_are_left_out_and_no_record_is_lost(
    seed,
    sizes,
    labels,
    subtotal,
    subtotals_first,
    grand,
    is_rounded,
    flag,
    comments,
    header_is_comment,
    separator,
):
    rng = np.random.default_rng(seed)
    lines, records = [], []
    for group, size in enumerate(sizes):
        values = rng.uniform(100, 9000, (size, 2)).round(0 if not is_rounded else 2)
        names = [rng.choice(LOOK_ALIKES) if rng.random() < 0.15 else f"k{n}" for n in range(size)]
        if group == 0 and rng.random() < 0.5:
            # One figure is the sum of the two above it. With a total's name too, it would be one.
            values[2, 0], names[2] = values[:2, 0].sum(), "k2"
        records.append(values)
        rows = [[f"g{group}", name, *row] for name, row in zip(names, values, strict=True)]
        if subtotal:
            cells = [cell.format(g=f"g{group}", w=labels[0]) for cell in subtotal]
            rows.insert(0 if subtotals_first else size, [*cells, *values.sum(axis=0)])
        lines += rows
    records = np.concatenate(records)
    if grand:
        lines.insert(0 if grand == "first" else len(lines), [labels[1], "", *records.sum(axis=0)])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    text.writelines(f"# {comment}\n" for comment in comments)
    writer.writerow(["# group" if header_is_comment else "group", "kind", "cases", "cost"])
    for row in lines:
        writer.writerow([*row[:2], *(f"{n:.0f}{flag * (rng.random() < 0.4)}" for n in row[2:])])
        if comments and rng.random() < 0.1:
            text.write(f"# {comments[0]}\n")
    table = open_content(text.getvalue().encode())
    assert table.names == ("group", "kind", "cases", "cost")
    np.testing.assert_array_equal(table.numbers(["cases", "cost"]).values, records.round())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("k,v\nA,123\nB,341\nC,77\nYhteensä,541\n", [123, 341, 77]),
        ("k,v\n合计,5411\n甲,1230\n乙,3411\n丙,770\n", [1230, 3411, 770]),
        ("k,v\nA,12.3\nB,20.1\nC,9.9\nD,8.8\nRazem,51.2\n", [12.3, 20.1, 9.9, 8.8]),
        ("k,v\nA,120\nB,..\nC,341\nTotal,545\n", [120, np.nan, 341]),
        ("k,v\nN,613\na,211\nb,402\nS,988\na,355\nb,633\nAlle,1601\n", [211, 402, 355, 633]),
        (
            "sex,year,v\nF,2030,411\nF,2031,502\nM,2030,397\nM,2031,519\nT,2030,808\nT,2031,1021\n",
            [411, 502, 397, 519],
        ),
        ("k,v\nA,10\nB,20\nC,30\n", [10, 20, 30]),
        ("k,v\nA,31\nB,\nC,40\nD,\n", [31, np.nan, 40, np.nan]),
        ("k,v\nA,31\nB,45\nC,27\nTotal,12\n", [31, 45, 27, 12]),
    ],
)
def test_the_records_remain(text, values):
    np.testing.assert_array_equal(open_content(text.encode()).numbers(["v"]).values[:, 0], values)


def test_long_columns_of_both_signs_hold_no_totals():
    values = np.random.default_rng(0).integers(-200, 200, (9000, 2))
    text = "u,v\n" + "".join(f"{u},{v}\n" for u, v in values)
    assert open_content(text.encode()).describe().rows == len(values)


@pytest.mark.parametrize(("groups", "grand"), [(1, "first"), (1, "last"), (30, "last"), (4, None)])
def test_a_file_that_is_not_held_whole_loses_its_totals_too(groups, grand, monkeypatch):
    monkeypatch.setattr(text_table, "_ALWAYS_SEARCHED", 0)
    monkeypatch.setattr(totals, "_WINDOW_CELLS", 15_000)
    values = np.random.default_rng(0).integers(1, 900, (groups, 18_000 // groups))
    lines = []
    for group, own in enumerate(values):
        lines += [f"g{group},a,{value}" for value in own]
        lines += [f"g{group} yht,,{own.sum()}"] * (groups > 1)
    if grand:
        lines.insert(0 if grand == "first" else len(lines), f"kaikki,a,{values.sum()}")
    table = open_content("\n".join(["g,k,v", *lines]).encode())
    np.testing.assert_array_equal(table.numbers(["v"]).values[:, 0], values.ravel())


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b|Ann,1,0|Bob,0,1|Cy,1,1|Di,0,0|Ed,2,2",
        "plan,price,storage,users|Basic,10,100,5|Plus,20,200,10|Pro,30,300,15",
        "name,age|Ann,unknown|Bob,refused|Cy,44|Di,29|Ed,31",
        "drug,level,mg|A,low,10|A,mid,20|A,high,30|B,low,25|B,mid,50|B,high,75"
        "|C,low,100|C,mid,200|C,high,300",
        "name,income|Ann,50 k|Bob,42000|Cy,61000|Di,38000",
    ],
    ids=["small", "round", "unanswered", "scaled", "suffixed"],
)
def test_no_record_is_taken_for_a_total_or_a_header(tmp_path, text):
    (path := tmp_path / "records.csv").write_text(text.replace("|", "\n"))
    assert dpcomp.inspect(path).attrs["rows"] == text.count("|")


def test_names_that_resemble_answers_are_found_below_a_preamble(tmp_path):
    (path := tmp_path / "trial.csv").write_text(
        "Trial,X1\nYear,2020\n\nid,6 mo,12 mo\nA,5,6\nB,14,3\nC,8,1\n"
    )
    assert list(dpcomp.inspect(path)["name"]) == ["id", "6 mo", "12 mo"]
