"""Light tails make a claim of pure ε suspect, and nothing that is correct does."""

import math

import numpy as np
import pytest

from dpcomp.bench.audit.claims import Claim
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.tails import check_tails
from dpcomp.tasks.ranges.audit.histogram_pairs import stages
from tests.audit import mechanisms
from tests.audit.mechanisms import Mechanism, laplace
from tests.audit.support import audit


def gaussian(delta):
    return lambda x, e, rng: x + rng.normal(0, math.sqrt(2 * math.log(1.25 / delta)) / e, x.shape)


def averaged(draws):
    """Exactly the mean of so many Laplace draws, each at its share of epsilon."""
    return lambda x, e, rng: x + np.subtract(*rng.gamma(draws, 1 / e, (2, *x.shape)))


def in_blocks(x, e, rng):
    return laplace(x, e, rng).reshape(-1, 256).mean(axis=1).repeat(256).reshape(x.shape)


def tails(run, seed=0, effort=1):
    probe = stages(Claim(Mechanism(run=run)), 1.0, (), np.random.default_rng(seed))[0].probe()
    return check_tails(probe, Runner(np.random.SeedSequence(seed), lambda share: None), effort)


LIGHT = {
    "Gaussian at δ = 0.3": gaussian(0.3),
    "Gaussian at δ = 1e-6": gaussian(1e-6),
    "Gaussian at δ = 1e-9": gaussian(1e-9),
    "of unequal widths": lambda x, e, rng: x + rng.normal(0, np.resize([4, 5], x.shape) / e),
    "rounded and clipped": lambda x, e, rng: gaussian(1e-5)(x, e, rng).round().clip(min=0),
    "wide and uniform": lambda x, e, rng: x + rng.uniform(-200 / e, 200 / e, x.shape),
}
CORRECT = mechanisms.CORRECT | {
    **{f"the mean of {draws} draws": averaged(draws) for draws in (2, 14, 100, 1000, 100_000)},
    "with Gaussian noise on top": lambda x, e, rng: gaussian(1e-6)(laplace(x, e, rng), e, rng),
    "with uniform noise on top": lambda x, e, rng: laplace(x, e, rng) + rng.uniform(-9, 9, x.shape),
    "rounded to tens": lambda x, e, rng: laplace(x, e, rng).round(-1),
    "averaged over blocks": in_blocks,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LIGHT)
def test_light_tails_are_suspect(name):
    assert tails(LIGHT[name]).verdict == "suspect"


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT)
def test_no_correct_mechanism_is_suspect(name):
    assert "suspect" not in {tails(CORRECT[name], seed).verdict for seed in range(2)}


def test_the_report_says_where_it_cannot_tell():
    assert "too wide to tell" in tails(averaged(100_000)).sentence
    assert "not each cell's count plus noise" in tails(in_blocks).sentence


def test_a_suspect_is_told_how_to_declare_delta_and_passes_when_tested_with_it():
    mechanism = Mechanism(run=gaussian(1e-3))
    report = audit(mechanism, effort=0.1)
    assert (report.verdict, report.has_passed) == ("suspect", False)
    assert 'guarantee = "approximate"' in report.sentence
    assert audit(mechanism, effort=0.1, delta=1e-3).has_passed
