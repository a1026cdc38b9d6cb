import numpy as np
import pytest

from dpcomp.errors import InputError
from dpcomp.tables.counts import from_counts
from dpcomp.tables.histogram import Axis
from tests.tables.support import bin_columns


def test_a_continuous_axis_includes_both_bounds_and_clamps() -> None:
    cells = Axis("x", 0, 1, 4).cell_of(np.array([-5, 0, 0.25, 0.99, 1, 5]))
    assert cells.tolist() == [0, 0, 1, 3, 3, 3]


def test_a_span_of_whole_numbers_ends_on_its_last_value() -> None:
    span = Axis("x", 10, 55, 5, step=5).span(np.array([0, 2]), np.array([0, 4]))
    assert span.T.tolist() == [[10, 15], [30, 55]]


def test_coarsening_sums_blocks() -> None:
    coarse = from_counts(np.arange(8).reshape(2, 4)).coarsened((1, 2))
    assert coarse.counts.tolist() == [[10, 18]]
    assert [axis.cells for axis in coarse.axes] == [1, 2]


def test_coarsening_equals_binning_with_fewer_cells() -> None:
    values = np.random.default_rng(0).integers(0, 101, (500, 1)).astype(float)
    coarse = bin_columns(["x"], values, domain=(24,)).coarsened((6,))
    direct = bin_columns(["x"], values, domain=(6,))
    assert coarse.axes == direct.axes
    assert coarse.counts.tolist() == direct.counts.tolist()


@pytest.mark.parametrize("shape", [(3,), (16,), (0,), (-2,), (2, 2)])
def test_a_shape_that_does_not_divide_the_counts_is_refused(shape: tuple[int, ...]) -> None:
    with pytest.raises(InputError) as refusal:
        from_counts([1] * 8).coarsened(shape)
    assert refusal.value.field == "domain"
