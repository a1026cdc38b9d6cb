"""The tracing accountant on chosen histograms, with every neighbour of each."""

import numpy as np

from dpcomp.bench.audit.claims import Claim
from dpcomp.bench.audit.pairs import Input, Pair
from dpcomp.bench.audit.tracing import trace
from dpcomp.privacy.accountant import PrivacyError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.targets import USUAL_DELTA


def check_privacy(algorithm, x, workload, epsilon, cells=None):
    """Replay on each neighbour that gains a record in `cells` (by default all), or loses one.

    Returns the largest loss as a share of what is allowed.
    """
    claim = Claim(algorithm, USUAL_DELTA * algorithm.guarantee.is_relaxed)
    cells = range(x.size) if cells is None else cells
    occupied = [cell for cell in cells if x.flat[cell] >= 1]
    # Adding a record would change a public count. A move is a removal and an addition.
    if "record count" in algorithm.public:
        changes = [{source: -1, to: 1} for source in occupied for to in cells if to != source]
        stranger = np.zeros(x.shape)
        stranger.flat[x.argmin()] = x.sum()
    else:
        changes = [{cell: 1} for cell in cells] + [{cell: -1} for cell in occupied]
        stranger = 1000 * (x.max() - x) + 7
    others = [(stranger, 0)]
    for change in changes:
        others.append((neighbour := x.copy(), 1))
        neighbour.flat[list(change)] += list(change.values())

    def input_of(data):
        allowance = claim.allowance(epsilon)
        return Input(lambda noise: algorithm.release(data, workload, Budget(allowance), noise), 0)

    first = input_of(x)
    pairs = [
        Pair("x", claim, epsilon, records, (first, input_of(other)), None, lambda: {"change": ""})
        for other, records in others
    ]
    results = [trace(pairs, seed, lambda: None) for seed in range(2)]
    for result in results:
        if result.fault:
            raise PrivacyError(result.fault)
    return max(result.largest_share for result in results)
