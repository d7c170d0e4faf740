"""Our features beside the values that the paper's authors published."""

import numpy as np
import pandas as pd
import pytest

from perfpred.features import language_facts, load_profile
from perfpred.features.atlas import build_atlas
from perfpred.features.facts import ATLAS
from perfpred.features.measure import read_arrays

pytestmark = pytest.mark.mirror


def both(model):
    ours, theirs = load_profile(model), load_profile(f"litmus-{model}")
    return ours, theirs, list(theirs.measures["data_size"].languages)


def spearman(one, other):
    return pd.Series(np.ravel(one)).corr(pd.Series(np.ravel(other)), method="spearman")


@pytest.mark.parametrize(("model", "least"), [("xlmr", 0.99), ("mbert", 0.997)])
def test_data_size(model, least):
    ours, theirs, keys = both(model)
    sizes = ours.describe(keys)["data_size"]
    assert sizes.notna().all()
    assert spearman(sizes, theirs.describe(keys)["data_size"]) > least


def test_the_web_ranks_languages_as_cc100_does():
    xlmr, _, keys = both("xlmr")
    web = load_profile().describe(keys)["data_size"]
    assert spearman(web, xlmr.describe(keys)["data_size"]) > 0.93


@pytest.mark.parametrize(("model", "least"), [("xlmr", 0.82), ("mbert", 0.97)])
def test_well_rep(model, least):
    ours, theirs, keys = both(model)
    # The authors' 0 stands for a language that they found no features for.
    given = theirs.describe(keys)["well_rep"].replace(0, np.nan)
    assert spearman(ours.describe(keys)["well_rep"], given) > least


@pytest.mark.parametrize(("model", "matching"), [("xlmr", 67), ("mbert", 68)])
def test_distance(model, matching):
    ours, theirs, keys = both(model)
    gaps = np.abs(ours.distance(keys, keys) - theirs.distance(keys, keys))
    close = np.median(gaps, axis=1) < 0.006
    assert close.sum() >= matching
    assert gaps[close][:, close].max() < 0.006
    assert (language_facts(keys)["syntax_source"][close] == "own").all()


@pytest.mark.parametrize("model", ["xlmr", "mbert"])
def test_overlap(model):
    ours, theirs, keys = both(model)
    pairs = np.triu_indices(len(keys), 1)
    assert spearman(ours.overlap(keys, keys)[pairs], theirs.overlap(keys, keys)[pairs]) > 0.33


def test_the_authors_profile_without_typology_has_the_rest():
    profile = load_profile("litmus-tulrv6")
    known = profile.describe(["swa_Latn"]).iloc[0].dropna()
    assert known.index.tolist() == ["data_size"]
    assert profile.overlap(["afr_Latn"], ["amh_Ethi"])[0, 0] == pytest.approx(0.02935, abs=1e-4)


def test_the_shipped_atlas_is_what_the_code_builds():
    shipped, built = read_arrays(ATLAS), build_atlas()
    assert shipped.keys() == built.keys()
    for name, array in built.items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(shipped[name], array, rtol=2e-3, atol=1e-4, err_msg=name)
        else:
            np.testing.assert_array_equal(shipped[name], array, err_msg=name)
