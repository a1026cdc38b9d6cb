"""Small range mechanisms, broken and correct, as people might submit them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.planning.benchmarks import benchmarks_of


@dataclass(frozen=True, kw_only=True)
class Mechanism(RangeAlgorithm):
    name = "mechanism"

    run: Callable
    count_is_public: bool = False

    @property
    def public(self):
        return ("record count",) if self.count_is_public else ()

    def release(self, x, workload, budget, noise):
        return np.stack([self.run(x, budget.epsilon, stream.coins) for stream in noise])


@functools.cache
def standard_cases(task="ranges"):
    return [
        (case.title, case.problem, case.epsilon)
        for benchmark in benchmarks_of(task)
        for case in benchmark.cases
    ]


def laplace(x, epsilon, rng):
    return x + rng.laplace(0, 1 / epsilon, x.shape)


def with_less_noise(where, factor=2):
    """Laplace noise, divided by `factor` in the cells or on the inputs that `where` names."""
    return lambda x, epsilon, rng: laplace(x, epsilon * np.where(where(x, epsilon), factor, 1), rng)


def numbered(x):
    return np.arange(x.size).reshape(x.shape)


def rescaled(x, epsilon, rng):
    noisy = laplace(x, epsilon, rng).clip(min=1e-3)
    return noisy * x.sum() / noisy.sum()


def hierarchy(x, epsilon, rng, *, splits_epsilon):
    """Least squares on a binary tree over the flattened cells."""
    levels = [np.pad(x.ravel(), (0, 2 ** (x.size - 1).bit_length() - x.size))]
    while len(levels[-1]) > 1:
        levels.append(levels[-1][::2] + levels[-1][1::2])
    levels = [
        laplace(each, epsilon / (len(levels) if splits_epsilon else 1), rng) for each in levels
    ]
    for height in range(1, len(levels)):
        own = 2**height / (2 ** (height + 1) - 1)
        below = levels[height - 1]
        levels[height] = own * levels[height] + (1 - own) * (below[::2] + below[1::2])
    fitted = levels.pop()
    for below in reversed(levels):
        fitted = below + ((fitted - below[::2] - below[1::2]) / 2).repeat(2)
    return fitted[: x.size].reshape(x.shape)


def free_partition(x, epsilon, rng):
    """Merges adjacent cells whose true counts are close, and pays nothing for looking."""
    bucket = np.append(0, np.abs(np.diff(x.ravel())) > 2 / epsilon).cumsum()
    means = laplace(np.bincount(bucket, x.ravel()), epsilon, rng) / np.bincount(bucket)
    return means[bucket].reshape(x.shape)


def noisy_running_sums(x, epsilon, rng):
    return np.diff(laplace(x.cumsum(), epsilon, rng), prepend=0).reshape(x.shape)


def best_of_three(x, epsilon, rng):
    return min((laplace(x, epsilon, rng) for _ in range(3)), key=lambda y: np.abs(y - x).sum())


def gaussian(x, epsilon, rng):
    """With the variance of Laplace noise, so that only its tails give it away."""
    return x + rng.normal(0, 2**0.5 / epsilon, x.shape)


def geometric(x, epsilon, rng):
    up, down = rng.geometric(-np.expm1(-epsilon), (2, *x.shape))
    return x + up - down


BROKEN = {
    "no noise": lambda x, e, rng: x,
    "half the noise": lambda x, e, rng: laplace(x, 2 * e, rng),
    "two thirds of the noise": lambda x, e, rng: laplace(x, 1.5 * e, rng),
    "noise on non-zero cells only": lambda x, e, rng: laplace(x, e, rng) * (x > 0),
    "clipped at the data's maximum": lambda x, e, rng: laplace(x, e, rng).clip(max=x.max()),
    "one noise value for all cells": lambda x, e, rng: x + rng.laplace(0, 1 / e),
    "a fixed seed": lambda x, e, rng: laplace(x, e, np.random.default_rng(7)),
    "rescaled to the true total": rescaled,
    "uniform noise": lambda x, e, rng: x + rng.uniform(-3 / e, 3 / e, x.shape),
    "one-sided noise": lambda x, e, rng: x + rng.exponential(1 / e, x.shape),
    "truncated noise": lambda x, e, rng: x + laplace(0 * x, e, rng).clip(-2 / e, 2 / e),
    "a hierarchy that does not split epsilon": functools.partial(hierarchy, splits_epsilon=False),
    "running sums with a cell's noise": noisy_running_sums,
    "one cell without noise": lambda x, e, rng: np.where(numbered(x) == 11, x, laplace(x, e, rng)),
    "noise that grows with the count": lambda x, e, rng: laplace(x, e / np.sqrt(1 + x), rng),
    "a threshold on true counts": lambda x, e, rng: laplace(x, e, rng) * (x >= 25),
    "a partition that is not paid for": free_partition,
    "the best of three draws": best_of_three,
    "half the noise in 2D only": with_less_noise(lambda x, e: x.ndim == 2),
    "epsilon ignored": lambda x, e, rng: laplace(x, 1, rng),
    "epsilon squared": lambda x, e, rng: laplace(x, e**2, rng),
    "the truth 5% of the time": lambda x, e, rng: x if rng.random() < 0.05 else laplace(x, e, rng),
}
BROKEN_AT_SCALE = {
    "noise on small domains only": lambda x, e, rng: laplace(x, e, rng) if x.size <= 128 else x,
    "half the noise on large domains": with_less_noise(lambda x, e: x.size > 128),
    "half the noise in one case": with_less_noise(lambda x, e: x.size == 512 and x.sum() > 1e6),
    "less noise at the benchmark's exact scale": with_less_noise(
        lambda x, e: x.size > 128 and x.sum() == 10_000, 1.25
    ),
    "less noise in a few cells": with_less_noise(lambda x, e: numbered(x) // 10 == 300, 3),
    "no noise on large counts": with_less_noise(lambda x, e: x > 1e6, 1e9),
}
CORRECT = {
    "Laplace noise": laplace,
    "geometric noise": geometric,
    "rounded": lambda x, e, rng: laplace(x, e, rng).round(),
    "clipped at zero": lambda x, e, rng: laplace(x, e, rng).clip(min=0),
    "a threshold on noisy counts": lambda x, e, rng: (y := laplace(x, e, rng)) * (y > 2 / e),
    "a hierarchy": functools.partial(hierarchy, splits_epsilon=True),
    "a constant": lambda x, e, rng: np.ones(x.shape),
}
