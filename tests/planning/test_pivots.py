import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.planning import plan
from perfpred.predictors import train

SCORES = {"en": [90, 60, 50], "de": [70, 65, 64], "sw": [50, 85, 52], "fi": [55, 50, 45]}


@pytest.fixture(scope="module")
def trained():
    rows = [
        (pivot, target, score)
        for pivot, scores in SCORES.items()
        for target, score in zip(["en", "sw", "yo"], scores, strict=True)
    ]
    return train(pd.DataFrame(rows, columns=["pivot", "target", "score"]))


def test_pivots_are_ranked_by_the_objective(trained):
    found = plan(trained, "sw,yo")
    assert list(found.ranking["pivot"]) == ["sw", "de", "en", "fi"]
    assert found.ranking["score"][0] == pytest.approx(68.5)
    assert list(found.targets["best_pivot"]) == ["sw", "de"]
    assert plan(trained, "sw,yo", objective="worst").pivot == "de"
    assert plan(trained, "sw,yo", weights="sw:0.1").pivot == "de"
    assert plan(trained, "sw,yo", pivots="fi,English").pivot == "English"


def test_floors_come_first_and_a_miss_is_said(trained):
    assert plan(trained, "sw,yo", floors="yo:60").pivot == "de"
    missed = plan(trained, "sw,yo", floors="yo:99")
    assert not missed.floors_met and "is 64, with de" in missed.summary


def test_an_unmeasured_target_is_ranked_on_predictions(trained):
    found = plan(trained, "nl", budget=100)
    assert (found.ranking["measured"] == 0).all()
    expected = trained.predict("nl", mix=found.pivot)["predicted"][0]
    assert found.ranking["score"][0] == pytest.approx(expected)
    assert "play no part" in found.notes[0]


def test_scores_without_pivots_cannot_be_planned():
    scores = pd.DataFrame({"target": ["en", "sw", "yo"], "score": [0.9, 0.6, 0.5]})
    with pytest.raises(InputError, match="perfpred next"):
        plan(train(scores, predictor="mean"), "sw", budget=10)
