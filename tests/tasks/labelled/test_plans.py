import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.bench.results import Measured, summarise
from dpcomp.bundled import synthetic
from dpcomp.tasks.ensembles import TASK
from dpcomp.tasks.ensembles.findings import cross_over, differences
from tests.tasks.labelled.planned import planned


@pytest.fixture
def frame(flowers):
    return pd.read_csv(io.BytesIO(flowers))


def test_classify_runs_each_combination_and_learns_with_enough_epsilon(frame):
    given = {"target": "kind", "learner": "svm,tree", "specializations": [2, 3], "trials": 5}
    rows = dpcomp.classify(frame, epsilons=[0.01, 1000], **given)
    published = {"clientens": 8, "curatorens": 8, "noens": 4}
    assert rows.groupby("scheme").size().to_dict() == published | {"logistic": 2, "naive-bayes": 2}
    assert (rows[rows.epsilon == 1000].accuracy_mean > 0.8).all()
    assert rows[rows.epsilon == 0.01].accuracy_mean.mean() < 0.5
    assert rows.majority.tolist() == pytest.approx([1 / 3] * 24)
    again = dpcomp.classify(frame, epsilons=1000, **given)
    assert again.accuracy_mean.tolist() == rows[rows.epsilon == 1000].accuracy_mean.tolist()


@pytest.mark.parametrize("decoding", ["exponential", "hamming"])
@pytest.mark.parametrize("publisher", ["diffgen", "grid"])
def test_every_code_recovers_classes_that_lie_apart(publisher, decoding):
    rows = dpcomp.classify(
        pd.DataFrame({"x": list("abcde") * 20, "y": [1, 2, 3, 4, 5] * 20}),
        target="y",
        publisher=publisher,
        decoding=decoding,
        code="1-1,1-all,exhaustive,dense,sparse",
        epsilons=1e4,
        trials=1,
    )
    assert rows.accuracy_mean.tolist() == [1] * 13


def test_unlike_scales_a_lone_record_and_a_label_only_in_the_test_part(frame):
    frame = frame[["height", "width", "kind"]].assign(part=["train"] * 180 + ["test"] * 60)
    frame.loc[[0, 239], "kind"] = ["lone", "unseen"]
    given = {"target": "kind", "split": "part", "trials": 3}
    scaled = frame.assign(width=frame.width * 100_000)
    schemes = dpcomp.classify(scaled, epsilons=100, **given)
    assert schemes.unranked.isna().all()
    assert (schemes.majority < 0.4).all()
    assert (schemes[["accuracy_mean", "nonprivate"]] > 0.7).all(axis=None)
    assert any("'lone', 'unseen'" in note for note in schemes.attrs["notes"])
    pooled = dpcomp.kde(scaled, sites=2, **given)
    # The width is noise. A learner that its scale swamped would be wrong two times in three.
    assert (pooled.error_resampled < 0.3).all()
    assert pooled["withheld"].tolist() == [1] * 3


def test_a_wider_kernel_leaks_less_and_costs_more(frame):
    rows = dpcomp.kde(
        frame, target="kind", features="height,width", sites=1, bandwidth="0.01,30", learners="knn"
    )
    narrow, wide = rows.to_dict("records")
    assert narrow["membership_auc"] > 0.7 > 0.55 > wide["membership_auc"]
    assert wide["phi_mean"] > narrow["phi_mean"] + 0.05
    assert wide["phi_mean"] == pytest.approx(wide["error_resampled"] - wide["error_original"])
    classes = [wide[f"dapl[{name}]"] for name in ("aster", "rose", "tulip")]
    assert wide["dapl"] == pytest.approx(np.mean(classes))


def test_sites_come_from_a_column_or_stop_where_groups_get_too_small(frame):
    given = {"target": "kind", "ignore": "colour", "learners": "nb", "trials": 1}
    assert dpcomp.kde(frame, site_column="garden", **given).sites.tolist() == [2]
    few = dpcomp.kde(frame.head(45).drop(columns="garden"), **given)
    assert few.sites.tolist() == [1, 2, 4]
    assert any("fewer are simulated" in note for note in few.attrs["notes"])


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        ("classify", {"target": None}, "Choose the class column"),
        ("classify", {"code": "2-2"}, "no code"),
        ("classify", {"classes": 4}, "from 1 to 3"),
        ("classify", {"folds": 3, "split": "garden"}, "not both"),
        ("classify", {"taxonomy": "nowhere.json"}, "Cannot open"),
        ("classify", {"size": range(2, 60), "specializations": range(60)}, "combinations"),
        ("kde", {}, "colour,garden"),
        ("kde", {"features": "height", "sites": 500}, "fewer sites"),
        ("kde", {"test_share": 25}, "between 0 and 1"),
    ],
)
def test_bad_options_are_refused_with_the_cause(frame, function, given, message):
    with pytest.raises(dpcomp.InputError, match=message):
        getattr(dpcomp, function)(frame, **{"target": "kind"} | given)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size", "classes", "features"),
    [
        ("adult-relationship", 45_222, 6, 14),
        ("shuttle", 58_000, 7, 9),
        ("segment", 2310, 7, 18),
        ("ecoli", 336, 8, 7),
        ("glass", 214, 6, 9),
        ("iris", 150, 3, 4),
        ("breast-cancer", 683, 2, 9),
        ("ionosphere", 351, 2, 33),
        ("p3", 42_000, 6, 6),
    ],
)
def test_a_bundled_table_is_read_as_its_makers_describe_it(name, size, classes, features):
    problem = planned(name).plan.problem
    assert problem.extent == (classes, features, size)
    assert type(problem).from_bytes(problem.to_bytes()).key == problem.key


@pytest.mark.parametrize(("classes", "attributes"), [(3, 2), (10, 10), (20, 20)])
@pytest.mark.parametrize("shape", synthetic.SHAPES)
def test_synthetic_points_lie_in_their_classes_in_equal_numbers(shape, classes, attributes):
    made = synthetic.generate(shape, classes, attributes, 60 * classes)
    assert made.class_sizes.tolist() == [60] * classes
    assert 0 <= made.values.min() < made.values.max() < 1
    found = np.minimum(synthetic.SHAPES[shape](made.values, classes), classes - 1)
    assert np.array_equal(found, made.labels)


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([-1, -1, 1], 10**0.5),
        ([1, -3, 1], 10**0.75),
        ([1, 1, 1], None),
        ([-1, 1, -1], None),
        ([-1, -1, 0.1], None),
        ([-0.1, 1, 1], None),
    ],
)
def test_the_cross_over_is_where_the_curator_takes_the_lead_for_good(leads, expected):
    rows = [
        {"scheme": name, "algorithm": name, "epsilon": epsilon, "accuracy_mean": accuracy}
        | {"unranked": None, "rival_p_value": 0.01 if abs(lead) >= 1 else 0.5}
        for epsilon, lead in zip([0.1, 1, 10], leads, strict=True)
        for name, accuracy in [("clientens", 0.5), ("curatorens", 0.5 + lead / 100)]
    ]
    assert cross_over(rows) == pytest.approx(expected)


@pytest.mark.parametrize(("folds", "test"), [(5, stats.ttest_rel), (1, stats.ttest_ind)])
@pytest.mark.parametrize("third", [0.1, 0.52, 0.9])
@pytest.mark.parametrize("lead", [0.005, 0.1])
def test_the_ensembles_are_tested_against_each_other_whatever_else_runs(lead, third, folds, test):
    means = {"clientens": 0.5, "curatorens": 0.5 + lead, "noens": third}
    rng = np.random.default_rng(0)
    scores = {name: rng.normal(mean, 0.02, 5) for name, mean in means.items()}
    measured = [
        Measured(
            name,
            registry.resolve("ensembles", name),
            1.0,
            batches={n: {"accuracy": np.array([each])} for n, each in enumerate(values)},
        )
        for name, values in scores.items()
    ]
    rows = summarise(TASK, measured, folds)
    [found] = differences(rows, ["epsilon"]).values()
    welch = {"equal_var": False} if folds == 1 else {}
    expected = test(scores["clientens"], scores["curatorens"], **welch).pvalue
    assert [row["rival_p_value"] for row in rows] == pytest.approx([expected, expected, None])
    assert found.is_significant == (lead == 0.1)


def test_segment_has_no_cross_over_while_clientens_never_wins_significantly():
    rows = dpcomp.classify("segment", epsilons=[0.1, 10], trials=5, jobs=1).to_dict("records")
    low, high = differences(rows, ["epsilon"]).values()
    assert low.client["competitive"] != low.curator["competitive"]
    assert low.p_value == pytest.approx(2 * stats.t.sf(1.76, 4), abs=0.002)
    assert high.is_significant
    assert cross_over(rows) is None


def combinations_of(plan):
    return {
        (plan.problem.columns(label)["code"], setting.conditions["classes"])
        for label, setting in plan.settings()
    }


@pytest.mark.parametrize(
    ("given", "ran", "held"),
    [
        ({"code": "exhaustive,dense"}, {("dense", 12), (None, 12)}, {("dense", 12)}),
        ({"code": "exhaustive"}, {(None, 12)}, None),
        (
            {"code": "exhaustive", "classes": [12, 4]},
            {(None, 12), (None, 4), ("exhaustive", 4)},
            {("exhaustive", 4)},
        ),
    ],
)
def test_what_can_run_does_and_one_sentence_tells_of_the_rest(given, ran, held):
    run = planned("p1", with_companions=True, **{"classes": 12} | given)
    assert combinations_of(run.plan) == ran
    assert run.plan.total_trials == 25 * len(list(run.plan.settings()))
    assert run.plan.notes == [
        "Some combinations were left out: the exhaustive code takes at most 10 classes."
    ]
    sweep = run.companions.get("decoding")
    assert (sweep and combinations_of(sweep)) == held


def test_when_nothing_can_run_the_refusal_gives_the_reason_once():
    with pytest.raises(dpcomp.InputError) as refusal:
        planned("p1", classes=12, code="exhaustive", schemes="clientens,curatorens", width="4,8")
    assert str(refusal.value) == (
        "None of these algorithms can run here (the exhaustive code takes at most 10 classes). "
        "Choose others."
    )
