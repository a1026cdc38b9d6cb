"""HDMM's strategies for one axis: the cells themselves, and a few weighted sums of them.

A strategy is its matrix of weights, `theta`, with one row for each sum. The identity is stacked on
it, and every column is divided by its total, so that a record changes the answers by one in all.
"""

import numpy as np

from dpcomp.privacy.noise import Floats

_CELLS_PER_SUM = 16


def answer(theta: Floats, cells: Floats) -> Floats:
    """The strategy's answers along the first axis."""
    shares = cells / (1 + theta.sum(axis=0))[:, None]
    return np.concatenate([shares, theta @ shares])


def reconstruct(theta: Floats, answers: Floats) -> Floats:
    """The least-squares estimate of the cells from answers along the first axis."""
    own, sums = np.split(answers, [theta.shape[1]])
    return np.asarray(
        (1 + theta.sum(axis=0))[:, None] * (own + _gain(theta).T @ (sums - theta @ own))
    )


def covariance(theta: Floats) -> Floats:
    """Of the estimated cells, when each answer's noise has variance one."""
    totals = 1 + theta.sum(axis=0)
    return np.asarray((np.eye(len(totals)) - theta.T @ _gain(theta)) * np.outer(totals, totals))


def error_and_gradient(theta: Floats, workload_gram: Floats) -> tuple[float, Floats]:
    """The workload's total squared error when each answer's noise has variance one."""
    totals, gain = 1 + theta.sum(axis=0), _gain(theta)
    product = (gain * totals) @ workload_gram * totals
    by_cell = workload_gram.diagonal() * totals**2 - (theta * product).sum(axis=0)
    return float(by_cell.sum()), 2 * (by_cell / totals - product + product @ theta.T @ gain)


def starting_points(cells: int) -> list[Floats]:
    """Two-level trees, then the paper's random start. Trees need far fewer steps on long axes."""
    sums, cell = max(1, cells // _CELLS_PER_SUM), np.arange(cells)
    # A fixed seed: a strategy is public, and the same for everyone.
    generator = np.random.default_rng(0)
    points = []
    for wide in dict.fromkeys([round(0.8 * sums**0.5) % sums, sums // 8]):
        tree = generator.random((sums, cells)) * (0.01 / sums)
        tree[cell * (sums - wide) // cells, cell] += 1
        if wide:
            tree[sums - wide + cell * wide // cells, cell] += 1
        points.append(tree)
    return [*points, generator.random((sums, cells))]


def optimise(workload_gram: Floats, starts: list[Floats], steps: int) -> Floats:
    """The best that L-BFGS-B finds in about `steps` from each start, and never worse than none."""
    from scipy.optimize import Bounds, minimize  # A third of a second that other runs are spared.

    shape, unit = starts[0].shape, workload_gram.trace()

    def objective(flat: Floats) -> tuple[float, Floats]:
        error, gradient = error_and_gradient(flat.reshape(shape), workload_gram)
        return error / unit * shape[1], gradient.ravel() * (shape[1] / unit)

    found = [
        minimize(
            objective,
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            # Beyond this weight, the error is the difference of two numbers that round alike.
            bounds=Bounds(0, 1e3),
            options={"maxiter": steps, "maxfun": steps, "maxcor": 5, "ftol": 1e-7},
        ).x
        for start in starts
    ]
    best: Floats = min([np.zeros(starts[0].size), *found], key=lambda flat: objective(flat)[0])
    return best.reshape(shape)


def _gain(theta: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.eye(len(theta)) + theta @ theta.T) @ theta)
