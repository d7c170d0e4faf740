import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from perfpred.predictors.tuned.difference import difference


def grid(mixes, targets):
    cells = pd.MultiIndex.from_product([range(mixes), range(targets)], names=["mix", "target"])
    return cells.to_frame(index=False).assign(model="", task="")


def test_one_run_gives_students_interval():
    gaps = np.array([0.01, -0.02, 0.04, 0.03, 0.0])
    found = difference(grid(1, 5), gaps, "e1")
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert (found.lower, found.upper) == pytest.approx(tuple(expected))


def test_the_interval_holds_when_languages_and_mixes_move_together():
    rng, cells = np.random.default_rng(0), grid(30, 8)
    draws = (
        rng.normal(size=(30, 1)) + rng.normal(size=8) + rng.normal(size=(30, 8)) for _ in range(300)
    )
    found = [difference(cells, gaps.ravel(), "e1") for gaps in draws]
    assert 0.92 <= np.mean([gap.lower < 0 < gap.upper for gap in found]) <= 0.99


def test_languages_weigh_the_same_under_e2():
    cells, gaps = grid(2, 2).iloc[:3], np.array([0.1, 0.4, 0.1])
    assert difference(cells, gaps, "e1:5").mean == pytest.approx(0.2)
    assert difference(cells, gaps, "e2:5").mean == pytest.approx(0.25)


def test_one_cell_has_no_interval():
    found = difference(grid(1, 1), np.array([-0.1]), "e1")
    assert np.isnan([found.lower, found.upper]).all()


@given(st.lists(st.floats(-1, 1), min_size=12, max_size=12).map(np.array))
def test_swapping_the_predictors_mirrors_the_interval(gaps):
    one, other = (difference(grid(3, 4), sign * gaps, "e1") for sign in (1, -1))
    assert one.lower <= one.mean <= one.upper
    assert one.lower == pytest.approx(-other.upper)
