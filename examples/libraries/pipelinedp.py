"""PipelineDP's Laplace noise on each cell, by its interface for finished counts."""

import numpy as np
import pipeline_dp as dp
from pipeline_dp.aggregate_params import AddDPNoiseParams

MANIFEST = {"packages": ["pipeline-dp==0.3.1"], "seeded": False, "citation": "PipelineDP"}


def run(x, workload, epsilon, rng):
    accountant = dp.NaiveBudgetAccountant(total_epsilon=epsilon, total_delta=0)
    one_cell = AddDPNoiseParams(dp.NoiseKind.LAPLACE, l0_sensitivity=1, linf_sensitivity=1)
    cells = list(enumerate(x.ravel().tolist()))
    noisy = dp.DPEngine(accountant, dp.LocalBackend()).add_dp_noise(cells, one_cell)
    accountant.compute_budgets()
    return np.reshape([count for _, count in sorted(noisy)], x.shape)
