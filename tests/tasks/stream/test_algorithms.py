"""Each algorithm's error and sensitivity, and that none sees the future."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.algorithms.stream.common.base import windowed
from dpcomp.algorithms.stream.k_ary_tree import tree_shape
from dpcomp.privacy.accountant import Loss, check_output, step_losses
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.privacy.tape import Tape
from dpcomp.tasks.stream.problem import is_offline

ONLINE = [name for name in registry.installed("stream") if not is_offline(name)]
REFERENCE = pd.read_csv(Path(__file__).parents[2] / "reference/streams.csv").dropna()


def answers(name, x, window=None, stream=None, epsilon=1.0):
    algorithm = registry.resolve("stream", name)
    budget = Budget(Rho(epsilon**2 / 2) if algorithm.guarantee.is_relaxed else epsilon)
    noise = Noise([stream or Stream(np.random.default_rng(0))])
    return algorithm.release(np.array(x, float), window or len(x), budget, noise)[0]


class OneDraw(Stream):
    """All noise is zero, but for one standard deviation at one place."""

    def __init__(self, place):
        self.place = place

    def measure_gaussian(self, values, sigma):
        noise = sigma * (np.arange(np.size(values)) == self.place)
        self.place -= np.size(values)
        return values + noise

    def measure(self, values, scale):
        return self.measure_gaussian(values, scale * 2**0.5)


@pytest.mark.parametrize(
    "row", [*REFERENCE.query("steps < 1000").itertuples()], ids=lambda x: "-".join(map(str, x[1:4]))
)
def test_exact_errors_are_the_references(row):
    is_twin = "rho" in row.privacy and f"{row.algorithm}-gaussian" in ONLINE
    name, x = row.algorithm + "-gaussian" * is_twin, np.zeros(row.steps)
    variances = sum(answers(name, x, stream=OneDraw(place)) ** 2 for place in range(2 * row.steps))
    assert variances.mean() ** 0.5 == pytest.approx(row.rmse, rel=1e-4)
    assert variances.max() ** 0.5 == pytest.approx(row.worst_step_sd, rel=2e-3)


@pytest.mark.parametrize("target", [{"epsilons": 1}, {"rhos": 0.5}])
def test_the_command_gives_the_references_under_the_same_names(target):
    wanted = REFERENCE.query("steps == 1024").set_index("algorithm")
    wanted = wanted[wanted["privacy"].str.startswith(next(iter(target))[:3])]["rmse"]
    rows = dpcomp.stream(
        np.ones(1024, int), algorithms=[*wanted.index], trials=2000, jobs=1, **target
    )
    assert rows["rms_error"].tolist() == pytest.approx(wanted.tolist(), rel=0.04)
    assert rows["rms_mean"].tolist() == pytest.approx(rows["rms_error"].tolist())


@pytest.mark.parametrize("name", ONLINE)
@pytest.mark.parametrize("window", [None, 1, 7])
def test_another_future_leaves_the_past_as_it_was(name, window):
    rng = np.random.default_rng(0)
    x = rng.poisson(rng.choice([0.1, 20], 100))
    for now in (1, 2, 31, 32, 33, 64, 99):
        other = np.append(x[:now], rng.poisson(500, 100 - now))
        first, second = answers(name, x, window), answers(name, other, window)
        assert np.allclose(first[:now], second[:now], rtol=0, atol=1e-7)
        assert not np.allclose(first[now:], second[now:])


def test_that_check_fails_for_one_that_waits():
    assert (
        abs(
            answers("offline:adaptive=true", [5] * 64)[0]
            - answers("offline:adaptive=true", [5] + [500] * 63)[0]
        )
        > 1e-3
    )


@pytest.mark.parametrize("name", registry.installed("stream"))
@pytest.mark.parametrize(("steps", "window"), [(1, 1), (2, 1), (37, 5), (200, 200)])
def test_with_little_noise_the_answers_are_true(name, steps, window):
    x = np.random.default_rng(steps).poisson(3, steps)
    truth = windowed(x.cumsum(dtype=float), window)
    assert np.allclose(answers(name, x, window, epsilon=1e7), truth, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", ONLINE)
def test_a_record_at_any_of_up_to_sixteen_steps_costs_at_most_the_budget(name):
    allowance = Rho(0.5) if registry.resolve("stream", name).guarantee.is_relaxed else 1.0
    losses = []
    for steps, seed in itertools.product(range(1, 17), range(4)):
        x = np.random.default_rng(seed).poisson([0, 1, 5, 30][seed], steps)
        output = answers(name, x, stream=(tape := Tape(seed)))
        for step in range(steps):
            replay = Tape(seed, [each.result for each in tape.steps])
            check_output(output, answers(name, x + (np.arange(steps) == step), stream=replay), [])
            losses.append(sum(step_losses(tape.steps, replay.steps), Loss()).in_terms_of(allowance))
    assert 0.7 < max(losses) / getattr(allowance, "rho", 1) <= 1 + 1e-9


def test_long_streams_get_the_papers_branching():
    assert tree_shape(10**6) == (19, 5)
