"""Synthetic tables: a level per language, a little per run, and noise."""

import numpy as np
import pandas as pd
import pytest

from perfpred.features import load_profile
from perfpred.report import write_report

XNLI = ["en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"]


def synthetic(column, runs, targets):
    rng = np.random.default_rng(0)
    scores = np.linspace(85, 65, len(targets)) - np.linspace(0, 6, len(runs))[:, None]
    cells = pd.MultiIndex.from_product([runs, targets], names=[column, "target"])
    noisy = scores + rng.normal(0, 0.3, scores.shape)
    return cells.to_frame(index=False).assign(score=noisy.ravel().round(2))


@pytest.fixture(scope="session")
def pivots():
    """Five pivots by fifteen targets, where ru is a bad pivot and th a bad target."""
    frame = synthetic("pivot", ["en", "de", "ru", "zh", "sw"], XNLI)
    bad = (frame["pivot"] == "ru") | (frame["target"] == "th")
    return frame.assign(score=frame["score"].mask(bad, frame["score"] / 2))


@pytest.fixture(scope="session")
def mixes():
    """Twenty mixes, in which a target gains from its own data."""
    amounts = np.random.default_rng(0).choice([0, 200, 1000, 3000], (20, 3))
    rows = []
    for number, sizes in enumerate(amounts):
        mix = {"en": 1000 + number, **dict(zip(["de", "hi", "sw"], sizes, strict=True))}
        text = ",".join(f"{pivot}:{size}" for pivot, size in mix.items())
        for place, target in enumerate(["en", "de", "fr", "hi", "sw", "ur"]):
            rows.append((text, target, 0.7 - 0.03 * place + 0.02 * np.log1p(mix.get(target, 0))))
    return pd.DataFrame(rows, columns=["mix", "target", "score"])


@pytest.fixture(scope="session")
def models():
    """Make a table of these models on the languages with the most text."""
    keys = load_profile().measures["data_size"].languages
    return lambda names, count: synthetic("model", names, list(keys[:count]))


@pytest.fixture
def report(tmp_path):
    def write(scores, **options):
        out = tmp_path / "new" / "report.html"
        found = write_report(scores, out, **{"predictor": "additive", **options})
        return found, out.read_text(encoding="utf-8")

    return write
