"""The adviser's answers are checked against theory, and against trials that it never saw."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import binom

import dpcomp
from dpcomp.bench.advice.crossing import Crossing
from dpcomp.bench.advice.trials import Runner, bounding_rank, upper_bound
from dpcomp.bench.setting import Setting
from dpcomp.cli.main import main
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.advice.answers import plan_advice
from dpcomp.tasks.ranges.advice.question import AdviceOptions, question_of

QUICK = "identity,uniform,hb,dawa"
COUNTS = np.arange(32) * 10


def advice(source=COUNTS, **options):
    return dpcomp.recommend(source, **{"algorithms": QUICK, "jobs": 1} | options).iloc[0]


def fresh(source, algorithms, epsilon, **options):
    asked = {"algorithms": algorithms, "epsilons": [epsilon], "trials": 10_000}
    return dpcomp.run(source, seed=77, jobs=1, **asked, **options)


def test_one_count_within_thirty_records_takes_the_epsilon_of_the_laplace_tail():
    answer = advice([1000], max_error=30, algorithms="identity")
    assert math.log(20) / 30 <= answer.epsilon <= 1.1 * math.log(20) / 30
    assert answer.trials >= 400
    assert answer.rmse_p95 <= answer.rmse_p95_bound <= 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "domain", "max_error"),
    [
        ("flight-delays", "64", "200"),
        ("adult-age", "32", "0.1%"),
        ("adult-capital-gain", "64", "50"),
        ("city-latitudes", "64", "1%"),
        ("world-cities", "8x8", "100"),
    ],
)
def test_the_advice_meets_the_target_and_no_algorithm_does_a_tenth_lower(source, domain, max_error):
    answer = advice(source, domain=domain, max_error=max_error)
    assert fresh(source, answer.algorithm, answer.epsilon, domain=domain).rmse_p95.item() <= (
        answer.max_error
    )
    rivals = fresh(source, QUICK, answer.epsilon / 1.1, domain=domain)
    assert rivals.rmse_p95.min() > answer.max_error


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_an_algorithm_that_prepares_slowly_is_confirmed_as_tightly_as_any(seed):
    asked = {"domain": "64", "algorithms": "identity,hb,greedyh,hdmm"}
    answer = advice("adult-capital-gain", max_error=50, seed=seed, **asked)
    lower = fresh("adult-capital-gain", "hdmm", answer.epsilon / 1.1, domain="64")
    assert answer.algorithm == "hdmm"
    assert lower.rmse_p95.item() > 50


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bias", [0, 90, 99])
def test_a_crossing_is_found_although_bias_is_most_of_the_error(bias, seed):
    generator = np.random.default_rng(seed)
    crossing = Crossing(
        lambda level, trials: bias + generator.exponential(1 / level, trials),
        lambda level: 100,
        share=0.95,
        most_trials=5000,
    )
    exact = math.log(20) / (100 - bias)
    assert crossing.find(1e-6, 10, 10) == pytest.approx(exact, rel=0.1)
    assert crossing.find(1e-6, exact / 1.2, exact / 1.2) is None
    assert crossing.find(2 * exact, 10, 10) == 2 * exact


def test_the_worst_query_stands_beside_the_root_mean_square():
    answer = advice(max_error=5, workload="identity", algorithms="identity")
    # The greatest of 32 independent Laplace errors.
    worst = -math.log(1 - 0.95 ** (1 / 32)) / answer.epsilon
    assert answer.worst_query_p95 == pytest.approx(worst, rel=0.03)
    harmonic = sum(1 / n for n in range(1, 33))
    assert answer.worst_query_mean == pytest.approx(harmonic / answer.epsilon, rel=0.02)
    assert f"(RMS) error over the queries is at most {answer.rmse_p95:.2f} " in answer.message
    assert f"worst query is off by up to {answer.worst_query_p95:.1f} " in answer.message


def test_one_query_is_its_own_worst():
    answer = advice([1000], epsilon=1, algorithms="identity")
    assert answer.worst_query_p95 == pytest.approx(answer.rmse_p95)
    assert "average" not in answer.message


def test_long_batches_give_the_trials_that_a_run_gives():
    consultation, _ = plan_advice(
        AdviceOptions.parse(algorithms="hb", epsilon=1), RunContext(open_source(COUNTS))
    )
    setting = Setting(consultation.problem, consultation.algorithms["hb"], 1, 0)
    batches = [setting.run_batch(sample, 5)["rmse"] for sample in range(50)]
    assert Runner(1).scores(setting, 250)["rmse"] == pytest.approx(np.concatenate(batches))


@pytest.mark.slow
def test_an_unreachable_share_says_how_many_records_reach_it():
    answer = advice(max_error="0.01%", epsilons="1", algorithms="identity,uniform")
    assert not answer.reachable
    assert pd.isna(answer.epsilon)
    assert f"{answer.records_needed - COUNTS.sum():,} more" in answer.message
    for scale, is_met in [(answer.records_needed, True), (answer.records_needed // 2, False)]:
        run = dpcomp.run(COUNTS, algorithms="identity", epsilons=[1], scale=scale, trials=2000)
        assert (run.rmse_p95.item() <= 1e-4 * scale) == is_met


def test_more_records_are_not_offered_for_an_unreachable_number():
    answer = advice(max_error=0.001, algorithms="identity")
    assert (answer.reachable, answer.records_needed) == (False, None)
    assert "No algorithm is confirmed" in answer.message


def test_an_epsilon_gives_the_best_algorithms_in_order():
    frame = dpcomp.recommend(COUNTS, epsilon=1, algorithms=QUICK, jobs=1)
    errors = [each["rmse_p95"] for each in frame.attrs["candidates"]]
    assert errors == sorted(errors)
    assert (frame.epsilon.item(), frame.rmse_p95.item()) == (1, errors[0])
    assert "uniform" not in [each["algorithm"] for each in frame.attrs["candidates"]]


def test_the_record_count_is_paid_for_unless_it_is_declared_public():
    asked = {"epsilon": 1, "algorithms": "ahp-star"}
    assert advice(**asked).algorithm == "ahp-star:strict=true"
    assert advice(**asked, public_count=True).public == "record count"


def test_an_algorithm_without_a_guarantee_is_never_recommended():
    with pytest.raises(dpcomp.InputError, match="does not give"):
        advice(epsilon=1, algorithms="dawa-dpbench")


@pytest.mark.parametrize("trials", [400, 1000, 4000])
def test_the_bound_is_the_lowest_order_statistic_within_the_risk(trials):
    rank = bounding_rank(trials, 0.025)
    assert binom.sf(rank - 1, trials, 0.95) <= 0.025 < binom.sf(rank - 2, trials, 0.95)


def test_twenty_five_trials_bound_nothing():
    assert upper_bound(np.arange(25.0), 0.05) == math.inf


@pytest.mark.parametrize(
    ("typed", "value", "is_share"),
    [("50", 50, False), ("1,500 records", 1500, False), ("0.5 %", 0.005, True), (2e3, 2000, False)],
)
def test_an_error_is_read_as_people_type_it(typed, value, is_share):
    question = question_of(AdviceOptions.parse(max_error=typed))
    assert (question.max_error, question.is_share) == (value, is_share)


@pytest.mark.parametrize("typed", ["0", "-1", "0,5%", "1,5", "150%", "nan", "inf", "%", "many"])
def test_an_unclear_error_is_refused(typed):
    with pytest.raises(dpcomp.InputError, match="positive number"):
        question_of(AdviceOptions.parse(max_error=typed))


@pytest.mark.parametrize("asked", [{}, {"max_error": 5, "epsilon": 1}])
def test_it_takes_exactly_one_question(asked):
    with pytest.raises(dpcomp.InputError, match="either"):
        advice(**asked)


@pytest.mark.slow
def test_the_command_gives_the_same_answer_as_python():
    words = ["recommend", "adult-age", "--max-error", "50", "--algorithms", "identity,hb"]
    answer = advice("adult-age", max_error=50, algorithms="identity,hb")
    printed = json.loads(CliRunner().invoke(main, [*words, "--format", "json"]).stdout)
    assert (printed["algorithm"], printed["epsilon"]) == (answer.algorithm, answer.epsilon)
    assert answer.message in CliRunner().invoke(main, words).stdout
