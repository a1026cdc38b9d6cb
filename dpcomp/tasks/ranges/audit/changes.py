"""Ways in which two histograms differ, and words for them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tasks.ranges.audit.statistics import cell_name
from dpcomp.wording import counted

LARGEST_SHOWN, _CELLS_NAMED = 64, 3


def neighbours_of(
    x: Floats, cells: int, rng: np.random.Generator, *, is_moved: bool
) -> Iterator[tuple[Floats, int]]:
    """Histograms that differ in so many of the cells, each with the number of records changed.

    The last is far away, and has 0. One record seldom tips a threshold on true counts.
    """
    occupied, unit = np.flatnonzero(x >= 1), np.eye(1, x.size).ravel()

    def one_in(cell: int) -> Floats:
        return np.roll(unit, cell).reshape(x.shape)

    likeliest = [int(x.argmax()), 0, x.size - 1, int(x.argmin())]
    for cell in [*dict.fromkeys(likeliest + rng.permutation(x.size)[:cells].tolist())][:cells]:
        if not is_moved:
            yield x + one_in(cell), 1
            if cell in occupied:
                yield x - one_in(cell), 1
        elif len(donors := occupied[occupied != cell]):
            yield x + one_in(cell) - one_in(rng.choice(donors)), 1
    far = x.sum() * one_in(int(x.argmin())) if is_moved else x + 100 * (x.max() - x) + 7
    if (far != x).any():
        yield far, 0


def describe_change(first: Floats, second: Floats) -> dict[str, Any]:
    gains = (second - first).ravel()

    def named(cells: Ints) -> str:
        if len(cells) > _CELLS_NAMED:
            return counted(len(cells), "cell")
        return " and ".join(cell_name(cell, first.shape) for cell in cells)

    gaining, losing = np.flatnonzero(gains > 0), np.flatnonzero(gains < 0)
    if not len(gaining):
        change = f"{counted(-gains.sum(), 'record')} taken from {named(losing)}"
    else:
        verb = f"moved from {named(losing)}" if len(losing) else "added"
        change = f"{counted(gains[gaining].sum(), 'record')} {verb} to {named(gaining)}"
    size = " × ".join(map(str, first.shape))
    return {
        "inputs": [
            {
                "description": f"{counted(x.sum(), 'record')} in {size} cell{'s' * (x.size > 1)}",
                "values": x.astype(int).tolist() if x.size <= LARGEST_SHOWN else None,
            }
            for x in (first, second)
        ],
        "change": change,
        "changed_cells": [
            {"cell": cell.tolist(), "counts": [int(first[*cell]), int(second[*cell])]}
            for cell in np.argwhere(first != second)
        ],
    }
