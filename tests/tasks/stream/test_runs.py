"""Streams from files, with people, and from programs."""

import numpy as np
import pandas as pd
import pytest

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.bench.audit import audit
from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.bench.task import get_task
from dpcomp.planning.planner import plan_local
from dpcomp.tasks.stream.audit import STAGES
from dpcomp.tasks.stream.problem import is_offline

VISITS = pd.DataFrame(
    {"patient": [*"aaabcc"], "day": [f"2024-03-0{day}" for day in (5, 1, 3, 1, 2, 5)], "n": 2}
)
TREE = """
MANIFEST = {"task": "stream", "traced": %s}

def run(counts, steps, window, epsilon, rng):
    true, noisy, totals = [0] * 32, [0] * 32, [0]
    for step, count in enumerate(counts, start=1):
        level = (step & -step).bit_length() - 1
        true[level] = sum(true[:level]) + count
        scale = %s / epsilon
        measure = rng.measure if MANIFEST["traced"] else rng.laplace
        noisy[level] = float(measure(true[level], scale))
        true[:level] = noisy[:level] = [0] * level
        totals.append(sum(noisy))
        yield totals[-1] - totals[max(0, step - window)]
"""


def problem_of(source, **given):
    plan = plan_local(get_task("stream"), source, None, given).plan
    return plan.problem.under(plan.conditions[0])


def program(tmp_path, source):
    (path := tmp_path / "mine.py").write_text(source)
    return str(path)


def test_each_day_is_a_step_also_without_records():
    assert problem_of(VISITS).counts.tolist() == [2, 1, 1, 0, 2]
    assert problem_of(VISITS, weight="n", window=2).truth.tolist() == [4, 6, 4, 2, 4]
    assert problem_of(VISITS, bounds="2024-03-01:2024-03-06", steps=2).counts.tolist() == [4, 2]
    assert problem_of([1, 2, 3, 4], steps=2).truth.tolist() == [3, 10]


def test_a_cap_keeps_a_persons_first_records_and_shares_the_budget():
    assert problem_of(VISITS, person="patient", caps=2).given.tolist() == [2, 1, 1, 0, 1]
    given = {"algorithms": "per-step", "epsilons": 1, "trials": 2000, "jobs": 1}
    (row,) = dpcomp.stream(VISITS, person="patient", caps=2, **given).to_dict("records")
    assert (row["unit"], row["lost_rows"]) == ("person", 1)
    assert row["noise_rms"] == pytest.approx(2 * 6**0.5, rel=0.05)


def test_the_offline_yardstick_is_shown_and_never_ranked():
    rows = dpcomp.stream(np.arange(40), rhos=0.5, trials=5).set_index("algorithm")
    assert {*rows.index[rows["unranked"].notna()]} == {"offline", "offline:adaptive=true"}
    assert rows.loc["per-step", "guarantee"] == "zcdp" and "per-step-gaussian" not in rows.index


@pytest.mark.parametrize(
    ("source", "given", "said"),
    [
        ("world-cities", {}, "two dimensions"),
        (VISITS, {"columns": "patient"}, "dates or numbers"),
        (VISITS, {"columns": ["day", "n"]}, "one column"),
        (VISITS[["patient"]], {}, "no time"),
        (VISITS, {"window": 6}, "has 5 steps"),
        (VISITS, {"steps": 2**21}, "from 1 to 1,048,576"),
        ([1, 2, 3], {"person": "x"}, "counts already"),
        (np.ones(2000, int), {"algorithms": "optimal"}, "at most 1,024 steps"),
    ],
)
def test_bad_input_is_refused_with_its_cause(source, given, said):
    with pytest.raises(dpcomp.InputError, match=said):
        dpcomp.stream(source, **given)


@pytest.mark.slow
@pytest.mark.parametrize("name", [x for x in registry.installed("stream") if not is_offline(x)])
def test_no_built_in_is_accused(name):
    report = audit(STAGES, registry.resolve("stream", name), effort=0.1)
    assert report.verdict == report.tracing.verdict == "no-violation-found"


@pytest.mark.slow
@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize(("height", "passes"), [("steps.bit_length()", True), ("1", False)])
def test_a_tree_that_forgets_its_height_is_caught(tmp_path, traced, height, passes):
    algorithm = resolve_local("stream", program(tmp_path, TREE % (traced, height)))
    report = audit(STAGES, algorithm, effort=0.05 if traced else 0.25)
    assert report.has_passed == passes and bool(report.tracing) == traced


def test_a_program_gives_the_error_of_the_same_built_in(tmp_path):
    labels = [program(tmp_path, TREE % (False, "steps.bit_length()")), "binary-tree"]
    rows = dpcomp.stream(np.arange(32), algorithms=labels, epsilons=1, trials=100, jobs=1)
    assert rows["rms_error"][0] == pytest.approx(rows["rms_error"][1], rel=0.12)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("yield from list(counts)", "has not arrived"),
        ("next(counts); yield next(counts)", "has not arrived"),
        ("return [0] * steps", "must yield"),
        ("yield 0", "ended before"),
        ("import sys; yield len(sys.stdin.buffer.readline())", "sent no line at step 1"),
    ],
)
def test_a_program_that_reads_ahead_gets_nothing(tmp_path, monkeypatch, body, said):
    monkeypatch.setenv("DPCOMP_TRIAL_SECONDS", "3" if "stdin" in body else "30")
    source = 'MANIFEST = {"task": "stream"}\ndef run(counts, steps, window, epsilon, rng): ' + body
    rows = dpcomp.stream([1, 2, 3], algorithms=program(tmp_path, source), epsilons=1, trials=1)
    assert said in rows["unranked"][0]


def test_a_program_cannot_carry_the_stream_into_later_trials(tmp_path):
    source = """
MANIFEST = {"task": "stream"}
known = {}
def run(counts, steps, window, epsilon, rng):
    for step, count in enumerate(counts):
        known[step] = count
        yield known.get(step + 1, 0)
"""
    given = {"algorithms": program(tmp_path, source), "epsilons": [1, 2], "window": 1, "jobs": 1}
    assert dpcomp.stream([0, 9], **given)["rms_error"].tolist() == pytest.approx([40.5**0.5] * 2)


@pytest.mark.slow
def test_the_example_passes_the_audit():
    assert audit(STAGES, resolve_local("stream", "examples/counter.py"), effort=0.25).has_passed


@pytest.mark.parametrize(
    ("times", "counts"),
    [
        (["2024-01-01", "2024-01-01", "2024-01-03", "2024-01-05"], [2, 0, 1, 0, 1]),
        (["2024-01-01 23:50:01", "2024-01-02 00:10:00", "2024-01-04 08:00:00"], [1, 1, 0, 1]),
    ],
)
def test_a_step_is_a_calendar_day_however_the_times_fall(times, counts):
    assert problem_of(pd.DataFrame({"at": times})).counts.tolist() == counts


def test_counts_or_codes_are_not_taken_for_times():
    daily = pd.Series([5, 0, 9], pd.date_range("2024-01-01", periods=3), name="cases")
    with pytest.raises(dpcomp.InputError, match="index"):
        problem_of(daily)
    notes = dpcomp.stream(daily.reset_index(), algorithms="per-step", trials=1).attrs["notes"]
    assert any("If cases counts them" in note for note in notes)
    with pytest.raises(dpcomp.InputError, match="cannot be read"):
        problem_of(pd.DataFrame({"at": ["[10/Oct/2000:13:55:36]"] * 3, "status": [200, 404, 200]}))
