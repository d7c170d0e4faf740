"""Plans from `auto`'s own learning curves."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred import InputError, evaluate, open_predictor, plan, read_scores, train
from perfpred.predictors.auto.components.curves import failed_runs
from perfpred.predictors.auto.components.curves.shape import POOLS, SCALARS, Curve
from perfpred.scores.matrix import ScoreMatrices

CASES = Path(__file__).parent / "cases"
ASKED = {"targets": "sw,hi", "mix": "en:100", "budget": 1000}
PIVOTS = 3


def random_curve(seed):
    rng = np.random.default_rng(seed)
    theta = rng.normal(0, 1, (2, len(SCALARS) + len(POOLS) * PIVOTS))
    return theta, rng.exponential(1, (4, PIVOTS)) * (rng.random((4, PIVOTS)) < 0.8) + [0.01, 0, 0]


@given(st.integers(0, 10**6))
def test_the_jacobian_matches_finite_differences(seed):
    (theta, sizes), own = random_curve(seed), np.eye(2, PIVOTS)
    steps = 1e-6 * np.eye(theta.shape[1])
    slopes = [
        Curve(theta + h, sizes, own).scores - Curve(theta - h, sizes, own).scores for h in steps
    ]
    np.testing.assert_allclose(
        Curve(theta, sizes, own).jacobian(), np.dstack(slopes) / 2e-6, atol=1e-7
    )


@given(st.integers(0, 10**6), st.integers(0, PIVOTS - 1), st.floats(0, 100))
def test_without_pulls_and_crowding_more_data_never_hurts(seed, pivot, amount):
    (theta, sizes), own = random_curve(seed), np.eye(2, PIVOTS)
    theta[:, len(SCALARS) + PIVOTS : len(SCALARS) + 2 * PIVOTS] = 0
    theta[:, SCALARS.index("crowding")] = -np.inf
    more = Curve(theta, sizes + amount * np.eye(PIVOTS)[pivot], own).scores
    assert (more >= Curve(theta, sizes, own).scores - 1e-9).all() and (more <= 1).all()


@given(st.integers(0, 10**6), st.floats(1, 100))
def test_more_of_the_same_mix_never_hurts(seed, times):
    (theta, sizes), own = random_curve(seed), np.eye(2, PIVOTS)
    more = Curve(theta, times * sizes, own).scores
    assert (more >= Curve(theta, sizes, own).scores - 1e-9).all()


@pytest.fixture(scope="module")
def clean():
    return plan(CASES / "mixes.csv", **ASKED)


def test_a_failed_run_is_named_and_changes_no_advice(clean):
    found = plan(CASES / "mixes-one-failed.csv", **ASKED)
    assert found.add == clean.add == {"sw": 500, "hi": 500}
    assert found.gain == pytest.approx(clean.gain, abs=0.003)
    assert found.failed_runs == ("de:100,hi:100,sw:100",) and not clean.failed_runs
    assert found.failed_runs[0] in found.notes[0]


def test_a_run_at_chance_has_failed_and_a_poor_pivot_has_not():
    table = read_scores("sib200/xlmr-mixes")
    assert not failed_runs(ScoreMatrices(table)[0]).any()
    frame, mix = table.frame[["mix", "target", "score"]].copy(), list(table.mixes)[7]
    frame.loc[frame["mix"] == mix, "score"] = 0.14
    matrix = ScoreMatrices(read_scores(frame))[0]
    assert list(matrix.runs[failed_runs(matrix)]) == [mix]


def test_mixes_written_as_shares_are_refused():
    with pytest.raises(InputError, match="whole units"):
        plan(CASES / "mixes-as-shares.csv", "sw,hi", budget=0.1)


def test_the_advice_does_not_depend_on_the_seed_the_predictor_or_the_direction(clean):
    frame = pd.read_csv(CASES / "mixes.csv")
    errors = frame.assign(wer=1 - frame["score"]).drop(columns="score")
    for source in (train(frame, seed=3), train(frame, predictor="additive"), errors):
        assert plan(source, **ASKED).add == clean.add


def test_an_unbounded_error_is_planned_for():
    frame = pd.read_csv(CASES / "mixes.csv")
    losses = frame.assign(perplexity=4 / frame["score"] ** 3).drop(columns="score")
    found = plan(losses, **ASKED)
    assert set(found.add) == {"sw", "hi"} and found.after < found.before
    assert found.gain == pytest.approx(found.before - found.after)
    assert 0 < found.gain_lower < found.gain < found.gain_upper


def test_a_gain_smaller_than_a_runs_noise_is_bought(scores_with):
    found = plan(scores_with(noise=0.02), "sw", budget=100, mix="sw:2000")
    assert found.add == {"sw": 100} and 0 < found.gain < found.noise
    assert found.gain_lower < 0 < found.gain_upper


@pytest.mark.parametrize(("runs", "reason"), [(40, "would not pay"), (8, "too few runs")])
def test_scores_that_are_all_noise_buy_nothing(scores_with, runs, reason):
    noise = scores_with(lambda scores: np.full_like(scores, 0.7), noise=0.01).head(5 * runs)
    found = plan(noise, "sw,te", budget=5000, mix="en:1000")
    assert found.add == {} and reason in found.summary


def test_a_trifle_of_a_large_unbounded_score_would_not_pay(scores_with):
    noise = scores_with(lambda scores: np.full_like(scores, 700), noise=10)
    found = plan(noise.rename(columns={"score": "perplexity"}), "sw", budget=20, mix="sw:3000")
    assert found.add == {} and "would not pay" in found.summary


def test_a_target_with_no_score_gains_from_its_own_data(scores_with):
    trained = open_predictor(scores_with(), model="xlmr")
    assert "fi" in plan(trained, "fi", budget=500, mix="en:1000", pivots="en,fi").add


def test_a_mix_far_smaller_than_any_seen_follows_the_curves():
    table = read_scores("sib200/xlmr-mixes")
    totals = table.frame["mix"].map(lambda mix: sum(table.mixes[mix].values()))
    some = table.frame["target"].isin(table.targets[::10])
    large, small = (table.take((some & rows).to_numpy()) for rows in (totals > 1500, totals < 100))
    found = evaluate(large, test=small, predictors=["auto", "mean"]).results.set_index("predictor")
    assert found.loc["auto", "mae"] < found.loc["mean", "mae"] / 2
    assert found.loc["auto", "coverage"] > 0.8


@pytest.mark.mirror
def test_eight_runs_show_that_thai_needs_its_own_data():
    table = read_scores("sumeval/wikiann-xlmr")
    few = table.take(table.frame["mix"].isin(list(table.mixes)[::50]).to_numpy())
    found = plan(few, "sw,ja,th,hi", mix="en:5000", budget=4000)
    assert found.cost > 3800 and "th" in found.add and found.gain_lower > 0
