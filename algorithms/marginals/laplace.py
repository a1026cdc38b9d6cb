from dataclasses import dataclass

from dpcomp.algorithms.marginals.common.base import MarginalAlgorithm
from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Stream


@dataclass(frozen=True, kw_only=True)
class Laplace(MarginalAlgorithm):
    """The Laplace mechanism on every table (Dwork, McSherry, Nissim and Smith, TCC 2006).

    All of epsilon goes to the cells. A row changes one cell of each of m tables by one, so the
    noise has scale m/ε.
    """

    name = "laplace"
    summary = "Adds Laplace noise to every cell. Tables may disagree, and counts may be negative."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"

    def release(
        self, table: CodedTable, workload: Workload, budget: Budget, stream: Stream
    ) -> Release:
        noise = AdditiveNoise.paid_from(budget, "cells")
        tables = {x: noise.measure(stream, table.marginal(x), len(workload)) for x in workload}
        return Release(tables=tables, measured=workload)


@dataclass(frozen=True, kw_only=True)
class Gaussian(Laplace):
    """The Gaussian mechanism on every table (Bun and Steinke, TCC 2016).

    All of ρ goes to the cells. A row changes one cell of each of m tables by one, so the noise has
    variance m/(2ρ).
    """

    name = "gaussian"
    summary = "Adds Gaussian noise to every cell. Tables may disagree, and counts may be negative."
    citation = "Bun and Steinke, TCC 2016"
    guarantee = Guarantee.ZCDP
