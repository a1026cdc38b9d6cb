import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import dpcomp
from dpcomp.algorithms.ranges.common.post import post_processed

ESTIMATES = arrays(float, array_shapes(max_dims=2, max_side=9), elements=st.floats(-50, 200))


def processed(estimate, method):
    return post_processed(estimate[np.newaxis], method)[0]


@given(ESTIMATES)
def test_no_count_is_negative_and_an_estimate_without_one_is_left_alone(estimate):
    cells = processed(estimate, "nonnegative")
    assert cells.shape == estimate.shape
    assert cells.min() >= 0
    assert np.array_equal(processed(cells, "nonnegative"), cells)


@given(ESTIMATES)
def test_whole_counts_keep_every_subtotal_within_about_a_record(estimate):
    cells, whole = processed(estimate, "nonnegative"), processed(estimate, "whole")
    assert np.array_equal(whole, whole.round().clip(min=0))
    assert abs(whole.sum() - cells.sum()) <= 0.5 + 1e-6
    for axis in range(cells.ndim):
        assert np.abs((whole - cells).sum(axis=axis)).max() < 2


@pytest.mark.parametrize("shape", [(256,), (16, 16)])
def test_empty_cells_do_not_add_up_to_a_bias(shape):
    counts = np.zeros(shape)
    counts.flat[[40, 200]] = 5000
    noisy = counts + np.random.default_rng(0).laplace(0, 10, (100, *shape))
    bias = post_processed(noisy, "nonnegative").sum() / 100 - 10_000
    cut = noisy.clip(min=0).sum() / 100 - 10_000
    assert abs(bias) < cut / 10


def test_raw_and_processed_share_their_noise_and_raw_is_as_without_the_option():
    counts, given = [0] * 30 + [500, 0], {"algorithms": "identity", "epsilons": 0.1}
    both = dpcomp.run(counts, post="none,nonnegative", **given).set_index("post").rmse_mean
    assert both["none"] == dpcomp.run(counts, **given).rmse_mean[0] > both["nonnegative"]
    full = dpcomp.run([9000] * 4, post="none,nonnegative", **given).rmse_mean
    assert full[0] == full[1]


def test_the_adviser_processes_and_says_so():
    (row,) = dpcomp.recommend([0] * 30 + [500, 0], max_error=20).to_dict("records")
    assert row["post"] == "nonnegative"
    assert "nonnegative" in row["message"] or "negative" in row["message"]
