import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.collect import design_mixes
from perfpred.errors import InputError

FORTY = {f"pivot{i}": 701 for i in range(40)}


@given(st.lists(st.integers(200, 5000), min_size=2, max_size=12), st.integers(0, 99))
def test_mixes_differ_fit_their_pivots_and_leave_each_out(sizes, seed):
    sizes = pd.Series(sizes).rename(str)
    mixes = pd.DataFrame(design_mixes(sizes.to_dict(), 40, seed=seed))
    assert len(mixes.drop_duplicates()) == 40
    assert (mixes.min() >= 1).all()
    assert (mixes.max() <= sizes[mixes.columns]).all()
    assert mixes.isna().mean().between(0.2, 0.95).all()


def test_totals_and_breadths_vary_and_pivots_are_used_alike():
    mixes = pd.DataFrame(design_mixes(FORTY, 300))
    assert set(mixes.count(axis=1)) == set(range(1, 17))
    assert mixes.sum(axis=1).max() > 100 * mixes.sum(axis=1).min()
    assert mixes.count().max() - mixes.count().min() <= 3


def test_more_mixes_extend_fewer_and_the_seed_matters():
    assert design_mixes(FORTY, 30)[:10] == design_mixes(FORTY, 10)
    assert design_mixes(FORTY, 10, seed=1) != design_mixes(FORTY, 10)


@pytest.mark.parametrize(("count", "message"), [(0, "from 1"), (10**9, "from 1"), (9, "only 3")])
def test_an_impossible_count_is_refused(count, message):
    with pytest.raises(InputError, match=message):
        design_mixes({"en": 3}, count)


LANGUAGES = dict.fromkeys(["ar", "de", "en", "fi", "hi", "ko", "ru", "sw", "th", "yo", "zh"], 400)


def test_a_practical_design_has_the_mixes_that_people_train():
    mixes = pd.DataFrame(design_mixes(LANGUAGES | {"de": 900}, 150, design="practical"))
    shares = mixes.div(mixes.sum(axis=1), axis=0)
    mostly_one = shares[(shares.max(axis=1) >= 0.7) & (shares.count(axis=1) > 1)]
    assert set(mostly_one.idxmax(axis=1)) == set(LANGUAGES)
    others = mixes[mixes["en"] == 400].drop(columns="en")
    topped_up = others[(others.nunique(axis=1) == 1) & (others.max(axis=1) <= 200)]
    assert set(topped_up.count(axis=1)) >= {1, 2, 4, 10}
    assert mixes.isna().mean().min() > 0.4


@given(st.lists(st.integers(50, 5000), min_size=1, max_size=11), st.integers(0, 99))
def test_practical_mixes_fit_their_pivots_and_extend_fewer(sizes, seed):
    sizes = dict(zip(LANGUAGES, sizes, strict=False))
    mixes = design_mixes(sizes, 12, seed=seed, design="practical")
    assert all(1 <= amount <= sizes[pivot] for mix in mixes for pivot, amount in mix.items())
    assert mixes[:5] == design_mixes(sizes, 5, seed=seed, design="practical")
