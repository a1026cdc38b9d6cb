"""The synthetic problems P1 to P5 of Sazonova and Matwin, in the unit cube.

The paper only draws them. These formulas are one reading of its figures.
"""

import math
from collections.abc import Callable

import numpy as np

from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench.task import content_key, seeded
from dpcomp.privacy.noise import Floats

CLASSES, ATTRIBUTES, SIZE = 6, 6, 42_000
LIMITS = {"classes": (3, 20), "attributes": (2, 20), "size": (100, 1_000_000)}
_SQUARES = 6
_DRAWN_AT_ONCE = 8192


def _slabs(x: Floats, classes: int) -> Floats:
    return np.floor(classes * x[0, :])


def _diagonal_cubes(x: Floats, classes: int) -> Floats:
    steps = np.floor((classes - 1) * x)
    return np.where((steps == steps[0]).all(axis=0), steps[0], classes - 1)


def _triangle_fan(x: Floats, classes: int) -> Floats:
    return np.floor(classes * _turn(x[0], x[1]))


def _chequerboard(x: Floats, classes: int) -> Floats:
    step = np.floor((classes - 1) * x[0])
    return np.where((step + np.floor(_SQUARES * x[1])) % 2 == 0, step, classes - 1)


def _hyperplane_fan(x: Floats, classes: int) -> Floats:
    return np.floor(classes * _turn(x[0], x[1:].mean(axis=0)))


def _turn(u: Floats, v: Floats) -> Floats:
    """The share of the unit square that lies below the ray through (u, v)."""
    ratio: Floats = np.minimum(u, v) / (2 * np.maximum(u, v))
    return np.where(v <= u, ratio, 1 - ratio)


SHAPES: dict[str, Callable[[Floats, int], Floats]] = {
    "p1": _slabs,
    "p2": _diagonal_cubes,
    "p3": _triangle_fan,
    "p4": _chequerboard,
    "p5": _hyperplane_fan,
}


def generate(
    shape: str, classes: int = CLASSES, attributes: int = ATTRIBUTES, size: int = SIZE
) -> Records:
    """Equally many points for each class, uniform within its region. Always the same ones."""
    rng = seeded(content_key(shape, classes, attributes, size), 0)
    labels = np.arange(size) % classes
    values = np.empty((attributes, size))
    for label in range(classes):
        wanted, hits = values[:, label::classes], 0
        while hits < wanted.shape[1]:
            drawn = _around(shape, label, classes, rng, (attributes, _DRAWN_AT_ONCE))
            inside = np.minimum(SHAPES[shape](drawn, classes), classes - 1) == label
            new = drawn[:, inside & (drawn.max(axis=0) < 1)][:, : wanted.shape[1] - hits]
            wanted[:, hits : hits + new.shape[1]] = new
            hits += new.shape[1]
    return Records((Attribute(0.0, 1.0),) * attributes, classes, values, labels)


def _around(
    shape: str, label: int, classes: int, rng: np.random.Generator, size: tuple[int, int]
) -> Floats:
    """Uniform points in a region that holds the class. Some are too small to be hit by chance."""
    points = rng.random(size)
    if shape == "p2" and label < classes - 1:
        return (label + points) / (classes - 1)
    others = size[0] - 1
    greatest_sum = 2 * (label + 1) / classes * others
    if (
        shape == "p5"
        and 2 * (label + 1) <= classes
        and greatest_sum**others < math.factorial(others)
    ):
        points[1:] = greatest_sum * rng.dirichlet(np.ones(others + 1), size[1]).T[1:]
    return points
