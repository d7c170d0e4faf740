"""What every predictor must do, on every kind of table."""

import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred.languages import resolve
from perfpred.protocols import split

PARAMS = {"paper": {"n_estimators": 10}, "tuned": {"trials": 2, "folds": 2}}
QUESTIONS = {
    "pivots": [{"mix": "de"}, {"mix": "fi"}],
    "mixes": [{"mix": "en:700,hi:300"}, {"mix": "sw:500,en:900"}],
    "models": [{"model": "model-03"}],
}
TARGETS = ["sw", "de", "yo", "ja"]
NUMBERS = ["predicted", "lower", "upper"]

pytestmark = [
    pytest.mark.parametrize("name", ["mean", "additive", "paper", "tuned", "auto"]),
    pytest.mark.parametrize("kind", ["pivots", "mixes", "models"]),
]


@pytest.fixture
def scores(simulate, kind):
    return simulate(kind, runs=12 if kind == "mixes" else 5).drop(index=[3, 20, 41])


def fit(scores, name):
    return perfpred.train(scores, predictor=name, model="xlmr", params=PARAMS.get(name))


def ask(trained, kind, targets=TARGETS, coverage=0.9):
    return pd.concat(trained.predict(targets, coverage=coverage, **q) for q in QUESTIONS[kind])


def test_order_spelling_and_scale_change_nothing(scores, kind, name):
    other = scores.sample(frac=1, random_state=1)
    other["target"] = other["target"].map(lambda target: resolve(target).key)
    other["score"] *= 100
    plain = ask(fit(scores, name), kind)
    respelled = ask(fit(other, name), kind, ["Swahili", "ger", "yor_Latn", "JA"])
    np.testing.assert_allclose(respelled[NUMBERS] / 100, plain[NUMBERS], atol=1e-6)
    assert list(respelled["basis"]) == list(plain["basis"])
    assert list(respelled["target"][:4]) == ["Swahili", "ger", "yor_Latn", "JA"]


def test_a_saved_predictor_gives_the_same_ordered_intervals(scores, kind, name, tmp_path):
    trained = fit(scores, name)
    trained.save(tmp_path / "saved")
    wide, loaded = ask(trained, kind), perfpred.load(tmp_path / "saved")
    pd.testing.assert_frame_equal(ask(loaded, kind), wide)
    narrow = ask(loaded, kind, coverage=0.5)
    bounds = [0 * wide.lower, wide.lower, narrow.lower, wide.predicted, narrow.upper, wide.upper]
    assert (np.diff([*bounds, 0 * wide.upper + 1], axis=0) >= 0).all()
    cells = trained.table.frame.tail(2).assign(target=["jpn_Jpan", "yor_Latn"])
    quick = loaded.predict_cells(cells, coverage=None)["predicted"]
    np.testing.assert_allclose(quick, loaded.predict_cells(cells)["predicted"], atol=1e-12)


@pytest.mark.parametrize("protocol", ["e1:2", "e2:2"])
def test_a_held_out_score_changes_no_prediction_of_it(scores, name, protocol):
    table = perfpred.read_scores(scores)
    fold = split(table, protocol).folds[0]
    changed = table.to_frame()
    changed.loc[~fold.train(len(table)), "score"] *= 0.5

    def first_fold(source):
        rows = perfpred.evaluate(
            source, model="xlmr", predictors=name, protocols=protocol, params=PARAMS
        ).predictions
        return rows[rows["fold"] == 0]

    before, after = first_fold(table), first_fold(changed)
    assert (before["score"] != after["score"]).all()
    pd.testing.assert_frame_equal(before.drop(columns="score"), after.drop(columns="score"))
