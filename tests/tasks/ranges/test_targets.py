"""Experiments and advice with a δ or a ρ, and tables of cells with their totals."""

import numpy as np
import pytest

import dpcomp
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from tests.visits import visits

COUNTS = np.arange(64)
ALL_KINDS = "identity,identity-gaussian,identity-analytic"
KEYS = ["guarantee", "epsilon", "privacy_delta", "privacy_rho", "is_ranked"]


def run(**options):
    rows = dpcomp.run(COUNTS, **{"algorithms": ALL_KINDS, "workload": "identity"} | options)
    rows["is_ranked"] = rows["unranked"].isna()
    return rows.astype(object).where(rows.notna(), None)


def test_rows_say_what_each_algorithm_was_given():
    rho = pytest.approx(0.02435597036)
    assert run(epsilons=1, delta=1e-6)[KEYS].values.tolist() == [
        ["pure", 1, 1e-6, None, True],
        ["zcdp", 1, 1e-6, rho, True],
        ["approximate", 1, 1e-6, None, True],
    ]
    assert run(rhos=0.5)[KEYS].values.tolist() == [
        ["pure", 1, None, 0.5, True],
        ["zcdp", None, None, 0.5, True],
        ["approximate", 1, 1e-9, 0.5, False],
    ]
    assert run(epsilons=1)["is_ranked"].tolist() == [True, False, False]


def test_gaussian_noise_has_the_converted_or_the_analytic_scale():
    errors = run(epsilons=1, delta=1e-6, trials=400)["rmse_mean"].tolist()
    assert errors == pytest.approx([2**0.5, 4.530877, 4.224679], rel=0.025)


def test_a_pure_algorithm_has_the_same_trials_under_any_target():
    targets = [{"epsilons": 1}, {"epsilons": 1, "delta": 0.1}, {"rhos": 0.5}]
    assert len({run(**target)["rmse_mean"][0] for target in targets}) == 1


def test_the_default_algorithms_are_all_that_meet_the_target():
    def guarantees(**target):
        return set(dpcomp.run([3, 1], trials=1, **target)["guarantee"])

    assert guarantees(epsilons=1) == guarantees(epsilons=1, delta=0) == {"pure"}
    assert guarantees(rhos=1) == {"pure", "zcdp"}
    assert guarantees(epsilons=1, delta=1e-9) == {"pure", "zcdp", "approximate"}


@pytest.mark.parametrize(
    "options",
    [
        {"delta": 1},
        {"delta": "1e-6,1e-9"},
        {"rhos": 0},
        {"rhos": 1, "delta": 1e-6},
        {"rhos": 1, "epsilons": 2},
    ],
)
def test_an_unclear_target_is_refused(options):
    with pytest.raises(dpcomp.InputError) as refusal:
        run(**options)
    assert refusal.value.field in options


@pytest.mark.parametrize(("delta", "helps"), [(0.1, True), (1e-9, False)])
def test_the_adviser_says_whether_gaussian_noise_is_worth_it(delta, helps):
    asked = {"algorithms": ALL_KINDS, "workload": "identity", "max_query_error": 20, "jobs": 1}
    advice = dpcomp.recommend(COUNTS, **asked, delta=delta)
    best, other = advice.attrs["candidates"]
    assert advice["gaussian_helps"][0] == helps == (best["guarantee"] != "pure")
    assert best["epsilon"] < other["epsilon"]
    assert f"needs ε = {other['epsilon']:g}" in advice["message"][0]
    # All of 64 Laplace draws lie within ln(64 / 0.05) / ε, about 95 times in 100.
    pure = other if helps else best
    assert pure["epsilon"] == pytest.approx(7.13 / 20, rel=0.06)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"max_error": 5, "max_query_error": 9}, "only one kind"),
        ({"max_relative_error": 5}, "Give a percentage"),
        ({"max_query_error": "5%"}, "number of records"),
        ({"max_error": 5, "above": 9}, "share of each count"),
        ({"max_relative_error": "5%", "above": 10**6}, "largest is 2,016"),
    ],
)
def test_an_unclear_error_is_refused(question, message):
    with pytest.raises(dpcomp.InputError, match=message):
        dpcomp.recommend(COUNTS, **question)


def test_a_table_has_its_cells_subtotals_and_total():
    table = np.array([[1.0, 2, 4], [8, 16, 32]])
    answers = standard_workload("cells-and-totals", table.shape).answer(table)
    assert answers.tolist() == [1, 2, 4, 7, 8, 16, 32, 56, 9, 18, 36, 63]
    assert standard_workload("cells-and-totals", (1,)).answer(np.ones(1)).tolist() == [1]


def test_categories_without_an_order_get_that_workload(as_owner, store):
    table = visits(50)
    for column, workload in {"region": "cells-and-totals", "age": "prefix"}.items():
        notes = dpcomp.run(table, columns=column, algorithms="identity").attrs["notes"]
        assert any("--workload cells-and-totals" in note for note in notes) == (column == "region")
        dataset = store(table.to_csv(index=False).encode(), f"{column}.csv")
        form = {"columns": column, "algorithms": ["identity", "hb-gaussian"], "epsilons": "1"}
        as_owner.post(f"/datasets/{dataset.pk}/evaluate", form)
        options = dataset.experiments.get().options
        assert (options["workload"], options["algorithms"]) == (workload, ["identity"])
