"""Making a plan, and running it on this machine."""

import json
import math

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.hb import HB
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.local import run_plan
from dpcomp.bench.plan import default_labels, make_plan
from dpcomp.errors import InputError
from dpcomp.privacy.guarantees import Guarantee
from tests.bench.support import contestant, problem, run, untimed


def plan(labels=("identity",), epsilons=(1.0,), trials=10, seed=0):
    return make_plan(problem(scale=1000), labels, epsilons, trials, seed)


def test_the_default_is_every_private_algorithm(monkeypatch):
    leaky = type(contestant("leaky", None, Guarantee.NONE))
    monkeypatch.setattr(registry, "installed", lambda task: {"hb": HB, "leaky": leaky})
    assert default_labels("ranges") == ["hb"]


def test_an_algorithm_that_declines_is_set_aside_with_its_reason():
    made = plan(["quadtree", "h"])
    assert list(made.algorithms) == ["h"]
    assert made.declined == {"quadtree": "it does not take 1D data"}


def test_a_setting_asked_for_twice_runs_once():
    made = plan(["partition", "partition:width=4", "partition:width=2"], [1, 0.1, 1.0])
    assert [(label, setting.epsilon) for label, setting in made.settings()] == [
        ("partition", 1),
        ("partition", 0.1),
        ("partition:width=2", 1),
        ("partition:width=2", 0.1),
    ]
    assert made.total_trials == 40


@pytest.mark.parametrize(
    ("options", "field", "message"),
    [
        *[
            ({"epsilons": [1.0, epsilon]}, "epsilons", f"Epsilon .* not {epsilon}")
            for epsilon in (0, -1, math.nan, math.inf)
        ],
        ({"epsilons": []}, "epsilons", "at least one epsilon"),
        ({"trials": 0}, "trials", "at least one trial"),
        ({"labels": []}, "algorithms", "at least one algorithm"),
        ({"labels": ["ugrid"]}, None, "ugrid: it does not take 1D data"),
    ],
)
def test_an_impossible_plan_is_refused_by_name(options, field, message):
    with pytest.raises(InputError, match=message) as refusal:
        plan(**options)
    assert refusal.value.field == field


def test_numpy_arguments_give_plain_rows():
    rows = run_plan(plan(epsilons=np.array([1, 2]), seed=np.int64(0)))
    assert json.dumps(untimed(rows)) == json.dumps(untimed(run_plan(plan(epsilons=[1.0, 2.0]))))


def test_progress_adds_up_to_the_plans_trials():
    made, reported = plan(["identity", "h"], [0.1, 1.0], trials=7), []
    rows = run_plan(made, on_trials=reported.append)
    assert sum(reported) == made.total_trials == 28
    assert [row["trials"] for row in rows] == [7] * 4


def test_the_order_of_algorithms_and_epsilons_changes_no_figure():
    forwards = run_plan(plan(["h", "identity"], [0.1, 1.0]))
    backwards = run_plan(plan(["identity", "h"], [1.0, 0.1]))
    assert untimed(forwards) == untimed(backwards)[::-1]


def test_another_seed_gives_other_figures():
    assert run_plan(plan(seed=0))[0]["rmse_mean"] != run_plan(plan(seed=1))[0]["rmse_mean"]


@pytest.mark.slow
def test_one_job_and_two_give_identical_rows():
    names = ["agrid", "hb", "privelet", "ugrid:strict=true"]
    algorithms = [contestant("faulty", lambda *_: 1 / 0), Identity()]
    algorithms += [registry.resolve("ranges", name) for name in names]
    on = problem(np.arange(720).reshape(24, 30), "random", scale=5000)
    alone, shared = (run(algorithms, on, [0.1, 1.0], trials=12, jobs=jobs) for jobs in (1, 2))
    assert [row["trials"] for row in shared] == [0] * 2 + [12] * 10
    assert untimed(alone) == untimed(shared)
