import numpy as np
import pandas as pd
import pytest

from perfpred.ranking import rank

LANGUAGES = [
    "en",
    "de",
    "fr",
    "es",
    "it",
    "nl",
    "pl",
    "ru",
    "tr",
    "ar",
    "hi",
    "bn",
    "ta",
    "th",
    "vi",
    "id",
    "zh",
    "ja",
    "ko",
    "sw",
    "yo",
    "ha",
    "am",
    "fi",
]


@pytest.fixture(scope="module")
def scores():
    rng = np.random.default_rng(0)
    ease = rng.normal(0, 0.08, len(LANGUAGES))
    return pd.DataFrame(
        {"model": f"m{i}", "target": language, "score": level + shift + rng.normal(0, 0.02)}
        for i, level in enumerate(np.linspace(0.4, 0.6, 8))
        for language, shift in zip(LANGUAGES, ease, strict=True)
    )


@pytest.fixture(scope="module")
def filled(scores):
    return rank(scores[(scores["model"] != "m4") | scores["target"].isin(LANGUAGES[:3])], fill=True)


def test_predicted_scores_are_marked_in_every_table(filled):
    marked = filled.cells.query("predicted")
    assert (set(marked["model"]), set(marked["language"])) == ({"m4"}, set(LANGUAGES[3:]))
    new = filled.overall.set_index("model").loc["m4"]
    assert (new.covered, new.predicted, filled.observations) == (3, 21, 24)
    for by in ("overall", "language", "group", "cell"):
        assert "predicted" in filled.to_markdown(by).splitlines()[0]


def test_their_uncertainty_widens_the_interval(scores, filled):
    guessed = filled.cells.rename(columns={"language": "target"})[["model", "target", "score"]]
    new, as_if_measured, truth = (
        ranking.overall.set_index("model").loc["m4"]
        for ranking in (filled, rank(guessed), rank(scores))
    )
    assert new.upper - new.lower > 2 * (as_if_measured.upper - as_if_measured.lower)
    assert new.lower < truth.average_rank < new.upper


def test_predictions_are_no_evidence_in_tests(filled):
    pairs = filled.pairs.query("model == 'm4' or other == 'm4'")
    assert set(pairs["wins"] + pairs["losses"]) == {3}
    assert filled.friedman.units == 3


def test_filling_a_full_table_changes_nothing(scores):
    pd.testing.assert_frame_equal(rank(scores, fill=True).overall, rank(scores).overall)


def test_a_task_that_a_model_never_ran_is_not_guessed(suite):
    ranking = rank(suite({"A": [0.9, None], "B": [0.8, 0.8]}), fill=True)
    assert (ranking.observations, ranking.overall["predicted"].sum()) == (1, 0)
