import numpy as np
import pandas as pd
import pytest

from perfpred.features import load_profile
from perfpred.scores import read_scores

LANGUAGES = ["ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr"]


@pytest.fixture(scope="session")
def noisy():
    """Made-up scores: a level per target under much noise, which deep trees learn by heart."""
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([LANGUAGES] * 2, names=["pivot", "target"])
    scores = np.tile(rng.uniform(0.45, 0.55, 12), 12) + rng.normal(0, 0.08, len(cells))
    return cells.to_frame(index=False).assign(score=scores)


@pytest.fixture(scope="session")
def table(noisy):
    return read_scores(noisy)


@pytest.fixture(scope="session")
def profile():
    return load_profile("xlmr")


@pytest.fixture
def quick():
    space = {
        "max_depth": {"low": 1, "high": 10},
        "n_estimators": {"low": 2, "high": 20},
        "learning_rate": {"low": 0.05, "high": 0.3, "log": True},
    }
    return {"space": space, "trials": 8}
