"""Intervals and tests over independent units: trials, or samples where the data is resampled."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np

from dpcomp.bench import student
from dpcomp.privacy.noise import Floats

SIGNIFICANCE = 0.05

Key = TypeVar("Key", bound=Hashable)
Units = Mapping[int, float]
"""A score for each independent unit, by the unit's number."""


def margin(units: Units) -> float | None:
    """Half the width of the mean's 95% t interval, or None with fewer than two units."""
    if len(units) < 2:
        return None
    return t_quantile(len(units) - 1) * standard_error(units)


def standard_error(units: Units) -> float:
    return math.sqrt(_variance_of_mean(_values(units))) if len(units) > 1 else math.inf


def as_median(values: Floats) -> Floats:
    """Values whose mean is the median of these, and whose standard error is the median's.

    That error comes from the width of the median's own 95% interval (McKean and Schrader, 1984).
    """
    if len(values) < 2:
        return values
    median, reach = np.median(values), min(0.98 / math.sqrt(len(values)), 0.5)
    low, high = np.quantile(values, [0.5 - reach, 0.5 + reach])
    # Ties are split, so that half of the values lie on each side.
    sides = np.sign(values.argsort(kind="stable").argsort() - (len(values) - 1) / 2)
    return np.asarray(median + sides * (high - low) / (4 * reach))


def as_root_mean_square(values: Floats) -> Floats:
    """The same for their root mean square, to first order."""
    root = math.sqrt(np.square(values).mean()) if len(values) else 0.0
    return (np.square(values) + root**2) / (2 * root) if root else values


def t_quantile(freedom: float, tail: float = SIGNIFICANCE / 2) -> float:
    return student.quantile(freedom, tail)


def margin_over_cases(values: Floats, level: float = SIGNIFICANCE) -> float:
    """Half the t interval of the mean of cases × samples, with Satterthwaite's freedom."""
    cases, samples = values.shape
    variances = values.var(axis=1, ddof=1) / samples
    if not (total := float(variances.sum())):
        return 0.0
    freedom = (samples - 1) / float(np.square(variances / total).sum())
    return float(t_quantile(freedom, level / 2) * math.sqrt(total) / cases)


def competitive_set(entries: Mapping[Key, Units], best: Key, *, paired: bool) -> set[Key]:
    """`best`, and every entry that a two-sided t test cannot separate from it.

    The level is Bonferroni-corrected for the number of rivals, as in DPBench (Hay et al., 2016).
    """
    level = SIGNIFICANCE / max(1, len(entries) - 1)
    return {
        name
        for name, units in entries.items()
        if p_value(units, entries[best], paired=paired) >= level
    }


def p_value(first: Units, second: Units, *, paired: bool) -> float:
    """Of a two-sided t test that two means are equal."""
    return (_paired_p_value if paired else _welch_p_value)(first, second)


def pareto_set(entries: Mapping[Key, tuple[float, float]]) -> set[Key]:
    """The entries that no other beats in one figure and at least equals in the second."""
    points = set(entries.values())
    return {
        name
        for name, (x, y) in entries.items()
        if not any(a <= x and b <= y for a, b in points - {(x, y)})
    }


def _paired_p_value(first: Units, second: Units) -> float:
    differences = np.array([first[unit] - second[unit] for unit in first if unit in second])
    if len(differences) < 2:
        return 1.0
    return _t_test(differences.mean(), _variance_of_mean(differences), len(differences) - 1)


def _welch_p_value(first: Units, second: Units) -> float:
    if min(len(first), len(second)) < 2:
        return 1.0
    a, b = _values(first), _values(second)
    of_a, of_b = _variance_of_mean(a), _variance_of_mean(b)
    share = of_a / (of_a + of_b) if of_a else 0.0
    freedom = 1 / (share**2 / (len(a) - 1) + (1 - share) ** 2 / (len(b) - 1))
    return _t_test(a.mean() - b.mean(), of_a + of_b, freedom)


def _t_test(difference: float, variance: float, freedom: float) -> float:
    if variance == 0:
        return float(difference == 0)
    return 2 * student.tail(freedom, abs(difference) / math.sqrt(variance))


def _values(units: Units) -> Floats:
    return np.fromiter(units.values(), float)


def _variance_of_mean(values: Floats) -> float:
    return float(values.var(ddof=1)) / len(values)


def nearest_level(levels: Iterable[float], wanted: float) -> float:
    """By ratio, as on a logarithmic axis."""
    return min(levels, key=lambda level: abs(math.log(level / wanted)))
