import itertools
import math

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.marginals.common.table import CodedTable, cells_of, subsets_of, summed
from dpcomp.algorithms.marginals.common.workloads import every_table, with_subtotals
from dpcomp.algorithms.marginals.privbayes import SENSITIVITY, dependence
from dpcomp.algorithms.marginals.residual_planner import variances
from dpcomp.bench.setting import Setting
from dpcomp.privacy.targets import USUAL_DELTA, Target, epsilon_for
from dpcomp.tasks.marginals.audit import small_problem
from dpcomp.tasks.marginals.problem import MarginalProblem
from tests.tasks.marginals import reference

ADULT = (85, 9, 100, 16, 7, 15, 6, 5, 2, 100, 100, 99, 42, 2)
SMALL = [x for x in reference.ROWS if x["table"] != "adult" and "mbi" not in x["implementation"]]


def setting_of(problem, label, epsilon=1.0, target=Target(USUAL_DELTA)):  # noqa: B008
    return Setting(problem, registry.resolve("marginals", label), epsilon, 0, target=target)


def cell_variance(sizes, workload, rho):
    """The mean over all cells. A residual's noise is spread over the axes that it lacks."""
    noise = variances(sizes, workload, rho)
    total = sum(
        noise[part]
        * math.prod(sizes[x] - 1 for x in part)
        * cells_of(sizes, part)
        / cells_of(sizes, each)
        for each in workload
        for part in subsets_of(each)
    )
    return total / sum(cells_of(sizes, each) for each in workload)


@pytest.mark.parametrize(("ways", "published"), [(1, 3.047), (2, 6.359), (3, 10.515)])
def test_residual_planner_gives_the_published_errors_on_adult(ways, published):
    planned = cell_variance(ADULT, every_table(len(ADULT), ways), 0.5)
    assert math.sqrt(planned) == pytest.approx(published, abs=5e-4)


def test_residual_planner_has_the_error_that_it_plans_and_its_tables_add_up():
    table = small_problem((4, 3, 5), [2] * 60).table
    problem = MarginalProblem(table, with_subtotals(["ab", "bc"], "abc"))
    setting = setting_of(problem, "residual-planner", epsilon_for(0.5), Target(is_rho=True))
    measured = np.square(setting.run_batch(0, 1500)["cell_rmse"]).mean()
    assert measured == pytest.approx(cell_variance(table.sizes, problem.workload, 0.5), rel=0.03)
    tables = problem.release(
        setting.algorithm, setting.allowance, table, *setting.noise([0])
    ).tables
    for whole, part in [((0, 1), (1,)), ((1, 2), (1,)), ((1, 2), ())]:
        assert summed(tables[whole], whole, part) == pytest.approx(tables[part])


def test_laplace_has_its_closed_form():
    problem = small_problem((4, 3, 5), [2] * 60)
    expected = 3 * (12 + 20 + 15) / 3 / 120
    assert setting_of(problem, "laplace").run_batch(0, 500)["l1"].mean() == pytest.approx(
        expected, rel=0.02
    )


def test_a_row_moves_privbayes_score_by_less_than_its_sensitivity():
    def score(counts):
        return dependence(small_problem((2, 3), list(counts)).table, 0, (1,))

    scores = {
        counts: score(counts)
        for counts in itertools.product((0, 1, 2, 20, 21), repeat=4)
        for counts in [(*counts, 0, 0)]
    }
    moves = [
        abs(value - score(np.add(counts, np.eye(6, dtype=int)[cell])))
        for counts, value in scores.items()
        for cell in range(6)
    ]
    assert 1.8 < max(moves) < SENSITIVITY


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", SMALL, ids=lambda x: f"{x['table']}-{x['algorithm']}-{x['epsilon']}"
)
def test_errors_agree_with_the_reference(row):
    for ways, ours in reference.repeat(row, 5).items():
        low, high = reference.limits(row, ways)
        assert ours <= high
        # Noise in the total decides the errors on the smallest table, and few seeds gave theirs.
        assert ours >= low or row["table"] == "breast-cancer"


@pytest.mark.parametrize("name", registry.installed("marginals"))
@pytest.mark.parametrize("epsilon", [0.01, 1e9])
@pytest.mark.parametrize(("sizes", "counts"), [((1, 2), [1, 0]), ((3, 1, 2), [4, 0, 9, 1, 0, 0])])
def test_tiny_tables_and_extreme_budgets_give_finite_errors(name, epsilon, sizes, counts):
    (error,) = setting_of(small_problem(sizes, counts), name, epsilon).run_batch(0, 1)["l1"]
    assert error < (1.1 if epsilon > 1 else 1e5)


@pytest.mark.parametrize("name", ["mst", "aim", "privbayes"])
def test_a_hundred_thousand_rows_of_a_vast_domain_show_their_related_pair(name):
    rng = np.random.default_rng(0)
    codes = rng.integers(10, size=(20, 100_000), dtype=np.uint16)
    codes[17] = codes[3]
    problem = MarginalProblem(
        CodedTable((10,) * 20, codes), (*itertools.pairwise(range(20)), (3, 17))
    )
    setting = setting_of(
        problem,
        name + ":candidates=20" * (name == "privbayes") + ":rounds=2" * (name == "aim"),
        0.5,
    )
    release = problem.release(
        setting.algorithm, setting.allowance, problem.table, *setting.noise([0])
    )
    assert release.marginal((3, 17)).trace() > 0.8 * len(release.rows)


def test_an_algorithm_declines_with_its_reason():
    aim, mst = (registry.resolve("marginals", name) for name in ("aim", "mst"))
    assert "with 100 columns takes 200 at most" in aim.declines((2,) * 100, every_table(100, 2))
    assert mst.declines((2,) * 100, every_table(100, 2)) is None
    assert "two columns" in mst.declines((5,), ((0,),))
    assert "80 and 1,000" in aim.remark
    assert registry.resolve("marginals", "aim:megabytes=80:iterations=1000").remark is None
