import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.score import rounded


@pytest.mark.parametrize(("points", "shown"), [(2.675, 2.68), (1.005, 1.01), (1 / 3, 0.33), (9.999, 9.99), (10, 9.99)])
def test_half_up_but_never_to_full_marks(points, shown):
    assert rounded(points, 10, passed=False) == shown


@given(st.floats(0, 1), st.integers(1, 100_000), st.integers(0, 3))
def test_only_passed_work_has_the_maximum(share, hundredths, decimals):
    maximum = hundredths / 100
    assert 0 <= rounded(share * maximum, maximum, passed=False, decimals=decimals) < maximum
    assert rounded(maximum, maximum, passed=True, decimals=decimals) == maximum
