"""Algorithms that meet in a figure can be told apart, also by a colour-blind reader."""

import itertools
from collections import Counter

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.bench.plan import default_labels
from dpcomp.dashboard.figures.theme import GREY, mark_of

# Machado, Oliveira and Fernandes (2009), on linear RGB.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
XYZ_OVER_WHITE = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
# In CIELAB, where about 2 is the least difference that an eye notices.
CLEARLY_APART = 15

# Those that are coloured most often on the bundled examples, and the two baselines.
EVERYWHERE = ["identity", "uniform", "auto", "hdmm", "hb", "dawa", "dawa-penalised", "privtree"]
GROUPS = {
    "1D": [*EVERYWHERE, "greedyh", "partition"],
    "2D": [*EVERYWHERE, "agrid", "ugrid"],
    "schemes": ["clientens", "curatorens", "noens", "naive-bayes", "logistic"],
    "learners": ["knn", "nb", "mlp"],
}


def lab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = XYZ_OVER_WHITE @ np.clip(vision @ linear, 0, 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def distance(one, other):
    return min(np.linalg.norm(lab(one, eye) - lab(other, eye)) for eye in VISION.values())


@pytest.mark.parametrize("group", GROUPS)
def test_the_usual_leaders_differ_clearly_from_each_other_and_from_grey(group):
    colours = {name: mark_of(name).colour for name in GROUPS[group]} | {"the rest": GREY}
    pairs = itertools.combinations(colours, 2)
    assert [(a, b) for a, b in pairs if distance(colours[a], colours[b]) < CLEARLY_APART] == []


@pytest.mark.parametrize("dimensions", [1, 2])
def test_algorithms_that_can_meet_have_their_own_colour_and_like_colours_their_own_shape(
    dimensions,
):
    installed = registry.installed("ranges")
    names = [name for name in default_labels("ranges") if dimensions in installed[name].dimensions]
    marks = {name: mark_of(name) for name in names}
    assert max(Counter(mark.colour for mark in marks.values()).values()) == 1
    for (name, one), (rival, other) in itertools.combinations(marks.items(), 2):
        is_apart = distance(one.colour, other.colour) >= CLEARLY_APART
        assert is_apart or one.symbol != other.symbol, (name, rival)


def test_a_program_borrows_no_usual_leaders_colour():
    programs = {mark_of(f"./program-{number}.py").colour for number in range(100)}
    assert not programs & {mark_of(name).colour for name in GROUPS["1D"] + GROUPS["2D"]}
