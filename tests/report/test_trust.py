"""A card must be true of the predictions that it stands for."""

import numpy as np
import pandas as pd
import pytest

from perfpred.evaluation import evaluate
from perfpred.predictors import train
from perfpred.predictors.basis import Kind
from perfpred.protocols import split
from perfpred.report.trust import SMALLER, UNLIKE
from perfpred.scores import read_scores


@pytest.fixture(scope="module")
def english():
    """The bundled scores of XLM-R after fine-tuning on English."""
    whole = read_scores("sib200/xlmr-pivots")
    return whole.take((whole.frame["mix"] == "eng_Latn").to_numpy())


@pytest.mark.parametrize(
    ("protocol", "title"), [("smaller", UNLIKE), ("e2:3", "Languages with no score")]
)
def test_the_card_gives_the_error_of_its_own_predictions(report, english, protocol, title):
    fold = split(english, protocol).folds[0]
    truth = english.frame.iloc[fold.test].set_index("target")["score"]
    known = english.take(fold.train(len(english)))
    found, page = report(known, predictor="auto", targets=list(truth.index))
    card = max(found.trust, key=lambda trust: len(trust.rows))
    assert card.languages == title
    actual = (card.rows["key"].map(truth) - card.rows["score"]).abs().mean()
    assert actual / 1.3 < card.error < actual * 1.7
    assert f"<strong>{card.error:.3f}</strong>" in page
    assert (card.grade == "untested") == (title == UNLIKE)


def test_the_bars_are_on_the_calibrations_own_folds(report, pivots):
    gappy = pivots.drop(index=3)
    found, _ = report(gappy, targets="de")
    card = found.trust[0]
    assert card.grade == "far better"
    assert card.backtest.cells == len(gappy)
    errors = evaluate(gappy, predictors="additive", protocols="e1:5").by_language
    errors = errors.groupby("predictor")["mae"].mean() * 100
    assert card.backtest.error == pytest.approx(errors["additive"])
    assert card.backtest.rival_error == pytest.approx(errors["additive"])
    assert card.backtest.baseline_error == pytest.approx(errors["mean"])


def test_an_expected_error_is_that_of_the_cells_distribution(pivots):
    predictor = train(pivots, model="xlmr").predictor
    cells = predictor.table.frame.head(2).assign(target=["yor_Latn", "swe_Latn"])
    answers = predictor.predict(cells, details=True)
    spread = predictor.distribution(predictor.matrices[0], Kind.NEW_LANGUAGE, cells)
    draws = np.array([spread.quantile(level) for level in np.linspace(0.001, 0.999, 500)])
    np.testing.assert_allclose(answers["error"], abs(draws - spread.median).mean(0), rtol=0.02)


def test_smaller_is_the_protocol_of_that_name(report, pivots):
    found, page = report(pivots)
    smaller = found.trust[-1]
    metrics = evaluate(pivots, predictors="additive", protocols="smaller").metrics("additive")
    assert smaller.languages == SMALLER
    assert SMALLER in page
    assert smaller.error == pytest.approx(100 * metrics["smaller_mae"])
    assert smaller.backtest.baseline_error == pytest.approx(100 * metrics["smaller_baseline_mae"])


def test_noise_is_not_sold_as_skill(report, pivots):
    noise = np.random.default_rng(0).uniform(40, 60, len(pivots))
    found, page = report(pivots.assign(score=noise))
    assert {trust.grade for trust in found.trust} <= {"no better", "unproven"}
    assert "Measure before you rely" in page


def test_a_predictor_without_the_prior_says_whom_its_error_holds_for(report, pivots):
    assert "only for languages like your table" in report(pivots, targets="yo")[1]


def test_two_scores_promise_no_error(report):
    found, page = report(pd.DataFrame({"target": ["en", "de"], "score": [80, 70]}), targets="sw")
    assert found.trust[0].grade == "untested"
    assert "nothing is known of the error" in page
    assert "Expect to be off" not in page


def test_errors_are_on_the_scale_of_their_own_task(report, pivots):
    tasks = [("points", "acc", 1), ("shares", "acc", 0.01), ("loss", "perplexity", 3)]
    frame = pd.concat(
        pivots.assign(task=task, metric=name, score=pivots["score"] * factor)
        for task, name, factor in tasks
    )
    cards = report(frame, targets="yo")[0].trust
    found = {(card.unit.tasks, card.languages): card.error for card in cards}
    assert len(found) == 6
    for title in ("Languages with no score", SMALLER):
        assert found[("points",), title] == pytest.approx(100 * found[("shares",), title])
    assert found[("loss",), SMALLER] == pytest.approx(3 * found[("points",), SMALLER])
