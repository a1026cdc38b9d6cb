"""A class with DPBench's interface, and the wrapper that it needs.

The class is the Laplace mechanism (Dwork, McSherry, Nissim and Smith, TCC 2006): all of epsilon
goes to the cells, of which one record changes one by 1. Put your own in its place.
"""

from functools import cached_property
from types import SimpleNamespace

import numpy as np


class MyEngine:
    def Run(self, Q, x, epsilon, seed):
        return x + np.random.RandomState(seed).laplace(0, 1 / epsilon, x.shape)


class Queries:
    """The parts of DPBench's workload object that algorithms commonly read."""

    def __init__(self, workload, shape):
        self._workload, self.domain_shape, self.size = workload, shape, len(workload)

    @cached_property
    def query_list(self):
        ends = zip(self._workload.lo.tolist(), self._workload.hi.tolist(), strict=True)
        ranges = [SimpleNamespace(lb=tuple(lo), ub=tuple(hi), wgt=1.0) for lo, hi in ends]
        return [SimpleNamespace(ranges=[each]) for each in ranges]


def run(x, workload, epsilon, rng):
    seed = int(rng.integers(2**32))
    return MyEngine().Run(Queries(workload, x.shape), x.astype(int), epsilon, seed)
