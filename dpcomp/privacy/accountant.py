"""The tracing accountant: what one run's steps really cost, against a run on a neighbour.

An algorithm runs on one input while its noisy results are recorded. It then runs on a neighbour and
is handed those same results. If true values reach its output through the steps alone, it takes the
same steps and gives the same output. Its privacy loss is then at most what the steps add up to.
"""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from dpcomp.privacy.conversions import analytic_epsilon, epsilon_of_rho
from dpcomp.privacy.guarantees import Allowance, EpsilonDelta, Rho
from dpcomp.privacy.noise import Floats
from dpcomp.privacy.tape import CAUCHY, CHOICE, GAUSSIAN, POINT, Step

ROUNDING = 1e-9


class PrivacyError(Exception):
    """The message goes on from “it”."""


@dataclass(frozen=True)
class Loss:
    """What some steps cost. Losses add up."""

    epsilon: float = 0.0
    """A bound on the size of the loss, in the steps that have one."""
    signed: float = 0.0
    """A further part that is known exactly, and may cancel among steps."""
    rho: float = 0.0
    """The same steps, as zCDP."""
    gaussian_rho: float = 0.0

    def __add__(self, other: "Loss") -> "Loss":
        return Loss(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def in_terms_of(self, allowance: Allowance) -> float:
        """As a ρ, as an ε at the allowance's δ, or as a pure ε."""
        pure, rho = self.epsilon + abs(self.signed), self.rho + self.signed**2 / 2
        if isinstance(allowance, Rho):
            return rho + self.gaussian_rho
        if not isinstance(allowance, EpsilonDelta):
            return math.inf if self.gaussian_rho else pure
        if self.gaussian_rho:
            pure += analytic_epsilon((2 * self.gaussian_rho) ** -0.5, allowance.delta)
        return min(pure, epsilon_of_rho(rho + self.gaussian_rho, allowance.delta))


def step_losses(first: Sequence[Step], second: Sequence[Step]) -> list[Loss]:
    """Raises `PrivacyError` if the data shows in the steps themselves."""
    losses = [_loss(*pair) for pair in zip(first, second, strict=False)]
    if further := max(first, second, key=len)[len(losses) :]:
        raise PrivacyError(f"lets the data decide which steps are taken, at {further[0].line}")
    return losses


def check_output(first: Any, second: Any, steps: Sequence[Step]) -> None:
    if not _are_same(first, second):
        where = f"Its last noisy step is at {steps[-1].line}" if steps else "It takes no noisy step"
        raise PrivacyError(
            "gives another output for the same noisy results, so the data reaches it around the "
            f"noise. {where}"
        )


def _are_same(first: Any, second: Any) -> bool:
    if dataclasses.is_dataclass(first):
        names = [field.name for field in dataclasses.fields(first)]
        return all(_are_same(getattr(first, name), getattr(second, name)) for name in names)
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(_are_same, first, second))
    if isinstance(first, np.ndarray | float):
        is_alike = np.shape(first) == np.shape(second)
        return is_alike and bool(np.allclose(first, second, rtol=ROUNDING**1.5, atol=ROUNDING))
    return bool(first == second)


def _loss(first: Step, second: Step) -> Loss:
    if first.kind != second.kind:
        raise PrivacyError(f"lets the data decide which steps are taken, at {second.line}")
    if first.kind == POINT:
        return _of_point(first, second)
    if first.kind == CAUCHY and first.values.shape == second.values.shape:
        return _of_cauchy(first, second)
    if first.values.shape != second.values.shape or not _are_same(first.frame, second.frame):
        what = "which options there are" if first.kind == CHOICE else "the noise's shape or scale"
        raise PrivacyError(f"lets the data decide {what}, at {first.line}")
    if np.array_equal(first.values, second.values):
        return Loss()
    if first.kind == CHOICE:
        starts = first.frame[1:].astype(int)
        runs = zip(np.split(first.values, starts), np.split(second.values, starts), strict=True)
        return sum((_of_choice(a, b) for a, b in runs if not np.array_equal(a, b)), Loss())
    # A decision's rule may know that it reveals less than the noisy values would.
    if hasattr(first.rule, "loss"):
        return cast(Loss, first.rule.loss(first, second.values))
    with np.errstate(divide="ignore", invalid="ignore"):
        changes = np.abs(first.values - second.values)
        shifts = np.where(changes, changes / np.abs(first.frame), 0)
    rho = float(np.square(shifts).sum()) / 2
    return Loss(gaussian_rho=rho) if first.kind == GAUSSIAN else Loss(float(shifts.sum()), rho=rho)


def _of_choice(first: Floats, second: Floats, widths: Floats | float = 1.0) -> Loss:
    """For the least favourable option, and not only for the one that was drawn."""
    with np.errstate(invalid="ignore"):
        logs = [x - x.max() - np.log((widths * np.exp(x - x.max())).sum()) for x in (first, second)]
        ratios = np.where(logs[0] == logs[1], 0, logs[0] - logs[1])
    # A choice's zCDP follows from the range of its losses (Cesar and Rogers, ALT 2021).
    return Loss(float(np.abs(ratios).max()), rho=float(np.ptp(ratios)) ** 2 / 8)


def _of_cauchy(first: Step, second: Step) -> Loss:
    """The greatest ratio of two Cauchy densities, whose centres and scales may both differ."""
    apart = np.hypot(first.values - second.values, first.frame - second.frame)
    with np.errstate(divide="ignore", invalid="ignore"):
        losses = 2 * np.arcsinh(apart / (2 * np.sqrt(np.abs(first.frame * second.frame))))
    losses = np.where(apart, losses, 0)
    return Loss(float(losses.sum()), rho=float(np.square(losses).sum()) / 2)


def _of_point(first: Step, second: Step) -> Loss:
    if not np.array_equal(first.frame[[0, -1]], second.frame[[0, -1]]):
        raise PrivacyError(f"lets the data decide which options there are, at {first.line}")
    edges = np.union1d(first.frame, second.frame)
    a, b = (x.values[x.frame.searchsorted(edges[:-1], "right") - 1] for x in (first, second))
    return _of_choice(a, b, np.diff(edges))
