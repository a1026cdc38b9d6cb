"""What is computed from each estimate of a histogram, in search of a telling event."""

import functools
import math

import numpy as np

from dpcomp.bench.audit.pairs import TOLERANCE, Statistics
from dpcomp.privacy.noise import Floats

_ORDINALS = ("first", "second")
_CELLS_LISTED, _FREQUENCIES = 16, 2
_LARGEST_TRANSFORM = 1024

Block = tuple[slice, ...]


def cell_name(cell: int, shape: tuple[int, ...]) -> str:
    place = [str(index) for index in np.unravel_index(cell, shape)]
    return f"cell {place[0]}" if len(place) == 1 else f"cell ({', '.join(place)})"


class HistogramStatistics:
    """Statistics may use both inputs, which an attacker knows, but never which of them was run."""

    def __init__(self, first: Floats, second: Floats) -> None:
        self._shape = first.shape
        self._inputs = first.ravel(), second.ravel()
        change = (second - first).ravel()
        self._changed = np.flatnonzero(change)
        self._signs = np.sign(change[self._changed])
        # The cell that gains most, and the one that loses most if any does.
        self._watched = [int(change.argmax())] + [int(change.argmin())] * bool(change.min() < 0)
        cells = first.size
        listed = np.linspace(0, cells - 1, min(cells, _CELLS_LISTED)).astype(int).tolist()
        self._names = {cell: cell_name(cell, first.shape) for cell in self._watched + listed}

    def __call__(self, estimates: Floats) -> Statistics:
        cells = estimates.reshape(len(estimates), -1)
        errors = cells - self._inputs[0]
        found = {f"the estimate of {name}": cells[:, cell] for cell, name in self._names.items()}
        found |= self._of_changed_cells(cells) | self._of_all_cells(cells, errors)
        for cell in self._watched:
            found |= self._around(cell, cells, errors)
        if cells.shape[1] <= _LARGEST_TRANSFORM:
            found |= self._phases(cells)
        return found | self._of_blocks(errors.reshape(estimates.shape))

    def _of_changed_cells(self, cells: Floats) -> Statistics:
        changed = cells[:, self._changed]
        first, second = (np.abs(changed - x[self._changed]).sum(axis=1) for x in self._inputs)
        return {
            "the sum of the cells that gain records, less those that lose some": (
                (changed * self._signs).sum(axis=1)
            ),
            "the changed cells' distance from the first input": first,
            "the changed cells' distance from the second input": second,
            "how much nearer the changed cells are to the second input than to the first": (
                first - second
            ),
        }

    def _of_all_cells(self, cells: Floats, errors: Floats) -> Statistics:
        total, sizes = cells.sum(axis=1), np.abs(errors)
        steps, drift = np.abs(np.diff(cells, axis=1)), np.abs(errors.cumsum(axis=1))
        found = {
            "the total": total,
            "the total's distance from a whole number": np.abs(total - total.round()),
            "the largest estimate": cells.max(axis=1),
            "the smallest estimate": cells.min(axis=1),
            "the largest excess over the first input": errors.max(axis=1),
            "the smallest excess over the first input": errors.min(axis=1),
            "the mean distance from the first input": sizes.mean(axis=1),
            "the mean distance of the running sums from the first input's": (drift.mean(axis=1)),
            "the sum of the steps between adjacent cells": steps.sum(axis=1),
            "the number of adjacent cells that are equal": _zeros(steps),
            "the number of cells that are zero": _zeros(np.abs(cells)),
            "the number of cells that are whole numbers": _zeros(np.abs(cells - cells.round())),
            "the number of cells that equal the first input's": _zeros(sizes),
            "the number of running sums that equal the first input's": _zeros(drift),
        }
        for ordinal, x in zip(_ORDINALS, self._inputs, strict=True):
            found[f"the total's distance from the {ordinal} input's"] = np.abs(total - x.sum())
        return found

    def _around(self, cell: int, cells: Floats, errors: Floats) -> Statistics:
        name, own, error = self._names[cell], cells[:, cell], errors[:, cell]
        found = {
            f"the distance of {name} from zero": np.abs(own),
            f"the distance of {name} from a whole number": np.abs(own - own.round()),
            f"the sum of the cells up to {name}": cells[:, : cell + 1].sum(axis=1),
            f"the sum of the cells from {name} on": cells[:, cell:].sum(axis=1),
            f"the number of cells that equal {name}": _zeros(np.abs(cells - own[:, None])),
            f"the number of cells above {name}": (cells > own[:, None] + TOLERANCE).sum(axis=1),
            f"the excess of {name} over the first input, less the mean excess": (
                error - errors.mean(axis=1)
            ),
        }
        for step in dict.fromkeys((-1, 1, -self._shape[-1], self._shape[-1])):
            if 0 <= cell + step < cells.shape[1]:
                other = cell_name(cell + step, self._shape)
                found[f"{name} less {other}"] = own - cells[:, cell + step]
                found[f"the gap between {name} and {other}"] = np.abs(own - cells[:, cell + step])
        return found

    def _of_blocks(self, errors: Floats) -> Statistics:
        """Sums over the nodes of a binary tree or a quadtree, where hierarchies put their noise."""
        found: Statistics = {}
        along_paths = []
        for cell in self._watched:
            sums = {
                f"the excess of {_block_name(block)} over the first input": (
                    errors[:, *block].reshape(len(errors), -1).sum(axis=1)
                )
                for block in _nested_blocks(cell, self._shape)
            }
            found |= sums
            along_paths.append(np.sum(list(sums.values()), axis=0))
        name = f"the summed excess of the nested blocks around {self._names[self._watched[0]]}"
        if len(along_paths) == 1:
            return found | {name: along_paths[0]}
        name += f", less that around {self._names[self._watched[1]]},"
        return found | {name: along_paths[0] - along_paths[1]}

    def _phases(self, cells: Floats) -> Statistics:
        spectra = np.fft.rfft(cells)[:, 1 : _FREQUENCIES + 1]
        found = {}
        for ordinal, true in zip(_ORDINALS, self._true_spectra, strict=True):
            gaps = np.abs(np.sin(np.angle(spectra) - np.angle(true)))
            # The phase of a vanishing coefficient is nothing but rounding error.
            gaps[np.abs(spectra) < math.sqrt(TOLERANCE)] = 1
            for frequency, gap in enumerate(gaps.T, 1):
                found[
                    f"the sine of the gap between Fourier phase {frequency} and the "
                    f"{ordinal} input's"
                ] = gap
        return found

    @functools.cached_property
    def _true_spectra(self) -> list[np.ndarray]:
        return [np.fft.rfft(x)[1 : _FREQUENCIES + 1] for x in self._inputs]


def _zeros(sizes: Floats) -> Floats:
    counts: Floats = np.count_nonzero(sizes < TOLERANCE, axis=1).astype(float)
    return counts


def _nested_blocks(cell: int, shape: tuple[int, ...]) -> list[Block]:
    place = [int(index) for index in np.unravel_index(cell, shape)]
    widths = [2**level for level in range((max(shape) - 1).bit_length() + 1)]
    return [
        tuple(
            slice(index - index % width, min(index - index % width + width, side))
            for index, side in zip(place, shape, strict=True)
        )
        for width in widths
    ]


def _block_name(block: Block) -> str:
    return "cells " + " × ".join(f"{part.start} to {part.stop - 1}" for part in block)
