"""Every figure of an answer comes from one set of quantiles, so they cannot disagree."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import perfpred
from perfpred.predictors.intervals import EXACT, Calibration
from perfpred.predictors.prediction import LEVELS, LIKELY, Prediction

SHAPES = st.floats(0.5, 30)


@given(SHAPES, SHAPES, st.floats(0, 1), st.floats(0.1, 0.99), st.sampled_from([1, -1]))
def test_a_lopsided_distribution_gives_its_own_figures(a, b, threshold, coverage, sign):
    truth = stats.beta(a, b)
    prediction = Prediction(truth.ppf(LEVELS)[None])
    ends = np.concatenate(prediction.interval(coverage))
    chance = prediction.probability(threshold, sign).item()
    assert prediction.median == pytest.approx(truth.median())
    assert np.diff(truth.cdf(ends)) == pytest.approx(coverage, abs=0.005)
    assert chance == pytest.approx((truth.sf if sign > 0 else truth.cdf)(threshold), abs=0.005)

    margins = sign * (ends - threshold)
    likely, unlikely = (
        chance >= LIKELY and min(margins) >= 0,
        chance <= 1 - LIKELY and max(margins) < 0,
    )
    expected = "likely" if likely else "unlikely" if unlikely else "test first"
    assert prediction.verdict(threshold, sign, coverage).item() == expected


def test_no_verdict_is_sure_while_the_interval_spans_the_threshold():
    heavy_tail = np.interp(LEVELS, [0, 0.05, 0.08, 1], [0, 0.265, 0.7, 1])
    prediction = Prediction(heavy_tail[None])
    assert prediction.probability(0.6, 1) > LIKELY
    assert prediction.verdict(0.6, 1, 0.9) == "test first"
    assert prediction.verdict(0.6, 1, 0.8) == "likely"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_known_score_reaches_itself_and_nothing_better(sign):
    known = EXACT.predict(np.array([0.7]), 1, 1)
    assert [known.probability(0.7 + sign * gap, sign) for gap in (0, 0.01)] == [1, 0]
    assert [known.verdict(0.7 + sign * gap, sign, 0.9) for gap in (0, 0.01)] == [
        "likely",
        "unlikely",
    ]


def test_with_nothing_held_out_there_is_the_whole_range_and_no_probability():
    unknown = Calibration.of(np.array([0.1, 0.2]), np.arange(2)).predict(np.array([0.7]), 1, 1)
    assert (unknown.median, unknown.interval(0.5)) == (0.7, (0, 1))
    assert np.isnan(unknown.probability(0.2, 1))
    assert unknown.verdict(0.2, 1, 0.9) == "test first"


def test_errors_that_move_together_count_as_fewer_cases():
    groups = np.repeat(np.arange(6), 50)
    together = np.linspace(0.5, 1.5, 6)[groups]
    apart = np.random.default_rng(0).permutation(together)
    wide, narrow = (
        Calibration.of(e, groups).quantiles[LEVELS > 0.949][0] for e in (together, apart)
    )
    assert wide > 1.3 * narrow


def test_batches_change_no_answer(simulate, monkeypatch):
    trained = perfpred.train(simulate("mixes", runs=8))
    mixes = [f"en:{100 * size},hi:700" for size in range(1, 8)] + ["sw:100,en:50"]
    queries = pd.DataFrame(
        [(m, t) for t in ("en", "sw", "ja") for m in mixes], columns=["mix", "target"]
    )
    whole = trained.predict_queries(queries, threshold=0.7)
    monkeypatch.setattr("perfpred.predictors.base.BATCH_RUNS", 3)
    monkeypatch.setattr("perfpred.predictors.base.BATCH_CELLS", 4)
    pd.testing.assert_frame_equal(trained.predict_queries(queries, threshold=0.7), whole)
