import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import stdtr

from dpcomp.bench import student

FREEDOM = st.floats(1, 30) | st.floats(1, 2e5)


@given(FREEDOM, st.floats(0, 30) | st.floats(0, 1e300))
def test_the_tail_is_scipys(freedom, t):
    assert student.tail(freedom, t) == pytest.approx(stdtr(freedom, -t), rel=1e-7, abs=1e-100)


@given(FREEDOM, st.floats(1e-9, 0.4))
def test_the_quantile_has_that_tail(freedom, chance):
    assert stdtr(freedom, -student.quantile(freedom, chance)) == pytest.approx(chance, rel=1e-7)
