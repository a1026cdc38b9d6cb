"""Releasing a partition of the cells: one noisy total for each group, spread evenly."""

import numpy as np

from dpcomp.privacy.noise import Floats, Ints, Stream


def release_groups(x: Floats, group_of_cell: Ints, epsilon: float, stream: Stream) -> Floats:
    """Groups are numbered from 0 with none left out. A record changes one total by one."""
    groups = group_of_cell.ravel()
    totals = stream.measure(np.bincount(groups, x.ravel()), 1 / epsilon)
    return (totals / np.bincount(groups))[groups].reshape(x.shape)


def run_of_cell(edges: Ints) -> Ints:
    """Number the cells by the run they lie in. `edges` has each run's start, then the end."""
    return np.arange(len(edges) - 1).repeat(np.diff(edges))
