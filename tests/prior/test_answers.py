"""What a user is told about languages that are smaller than the tested ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perfpred
from perfpred.errors import InputError
from perfpred.features import load_profile

CASES = Path(__file__).with_name("cases")
TWELVE = pd.read_csv(CASES / "twelve-large.csv")
ENDS = ["lower", "predicted", "upper"]
SMALL = "yo,bo,am,ig,wo,sat,nv"


def predict(scores, targets=SMALL, *, threshold=None, **reading):
    return perfpred.train(perfpred.read_scores(scores, **reading)).predict(
        targets, threshold=threshold
    )


def test_twelve_large_languages_do_not_promise_small_ones():
    trained = perfpred.train(CASES / "twelve-large.csv", model="xlmr")
    answers = trained.predict("yo,bo,sv", threshold=0.6).set_index("target")
    for target, measured in {"yo": 0.28, "bo": 0.19}.items():
        assert answers.loc[target, "lower"] < measured < answers.loc[target, "upper"]
        assert answers.loc[target, "probability"] < 0.3
        assert answers.loc[target, "basis"].endswith("100% from the prior")
    assert answers.loc["sv", "verdict"] == "likely"


def test_equal_scores_leave_a_far_language_wide_open():
    navajo = predict(CASES / "three-equal.csv", "nv").iloc[0]
    assert navajo["upper"] - navajo["lower"] > 0.5


def test_a_variety_is_predicted_around_the_measured_one():
    answers = predict(CASES / "three-equal.csv", "de-CH,en-IN")
    assert set(answers["basis"]) == {"new language; variety of a measured language"}
    assert list(answers["predicted"]) == pytest.approx([0.9, 0.9])
    assert (answers["upper"] - answers["lower"]).between(0.03, 0.3).all()


def test_the_risk_below_is_larger_where_scores_are_still_high():
    swahili = predict(TWELVE, "sw").iloc[0]
    assert swahili["predicted"] - swahili["lower"] > 1.2 * (swahili["upper"] - swahili["predicted"])


@pytest.mark.mirror
def test_european_tagging_scores_do_not_promise_japanese():
    row = perfpred.read_scores("xpos").frame.query("mix == 'eng_Latn'").set_index("target")["score"]
    known = row[TWELVE["target"][:9]]
    japanese = perfpred.train(known, model="xlmr").predict("ja", threshold=0.6).iloc[0]
    assert row["jpn_Jpan"] < 0.6 < known.min()
    assert japanese["verdict"] == "test first"


def test_a_profile_tells_which_scripts_a_model_never_read():
    def amharic(model):
        return perfpred.train(TWELVE, model=model).predict("am")["predicted"].item()

    assert amharic("mbert") < amharic("generic") - 0.1 < amharic("xlmr") - 0.1


def test_scores_stop_at_a_stated_chance_level():
    falling = TWELVE.assign(score=np.linspace(0.7, 0.55, 12))
    assert predict(falling, chance=0.5)["predicted"].min() > 0.48
    assert predict(falling, chance=0)["predicted"].min() < 0.35
    with pytest.raises(InputError, match="chance level"):
        perfpred.read_scores(falling, chance=-1)


def test_errors_mirror_scores():
    scores = TWELVE.assign(score=TWELVE["score"] - 0.1)
    errors = scores.assign(score=1 - scores["score"])
    mirrored = 1 - predict(errors, higher_is_better=False, bounded=True)[ENDS[::-1]].to_numpy()
    assert mirrored == pytest.approx(predict(scores)[ENDS].to_numpy(), abs=0.02)


@pytest.mark.parametrize("chance", [None, 0])
@pytest.mark.parametrize(("metric", "usual"), [("wer", 0.05), ("perplexity", 12)])
def test_costs_rise_in_small_languages(metric, usual, chance):
    costs = pd.DataFrame({"target": TWELVE["target"], metric: usual * np.linspace(0.7, 1.3, 12)})
    answers = predict(costs, threshold=1.5 * usual, chance=chance)
    assert (answers["predicted"] > 1.5 * usual).all()
    assert (answers["upper"] > 4 * usual).all()
    assert "likely" not in set(answers["verdict"])


def test_an_unknown_direction_leaves_both_ways_open():
    scores = pd.DataFrame({"target": TWELVE["target"], "score": TWELVE["score"] - 0.4})
    answer = predict(scores, "nv", metric="quux", range=(0, 1)).iloc[0]
    assert answer["lower"] < 0.2
    assert answer["upper"] > 0.6


def test_next_picks_small_languages_that_settle_the_rest():
    row = perfpred.read_scores("sib200/xlmr-pivots").to_frame().query("mix == 'eng_Latn'")
    row = row.set_index("target")["score"]

    def error(known):
        answers = perfpred.train(row[known], model="xlmr").predict(list(row.index.drop(known)))
        return np.abs(answers["predicted"] - row[answers["target"]].to_numpy()).mean()

    large = list(TWELVE["target"])
    trained = perfpred.train(row[large], model="xlmr")
    more = list(perfpred.next_languages(trained, list(row.index), k=3).languages)
    assert row[more].mean() < row.median()
    assert error(large + more) < error(large) < 0.1
    assert len(perfpred.next_languages(trained, k=3).languages) == 3


@pytest.mark.parametrize("model", ["xlmr", "mbert"])
def test_intervals_hold_outside_pre_training(model):
    table = perfpred.read_scores(f"sib200/{model}-pivots")
    inside = load_profile(model).describe(table.frame["target"])["pretrained"].to_numpy() == 1
    found = perfpred.evaluate(table.take(inside), test=table.take(~inside), predictors="auto")
    assert found.metrics("auto")["test_coverage"] >= 0.8


def test_the_table_takes_over_as_it_grows():
    row = perfpred.read_scores("sib200/xlmr-pivots").to_frame().query("mix == 'eng_Latn'")
    row = row.set_index("target")["score"].drop("hau_Latn")
    tables = row[TWELVE["target"]], row[::10], row
    shares = [perfpred.train(scores).explain("ha")["prior"][0] for scores in tables]
    assert pytest.approx(shares[0], abs=0.01) == 1 and shares[0] > shares[1] > shares[2] == 0


def test_explain_says_how_much_is_the_prior(cli, tmp_path):
    cli("train", CASES / "twelve-large.csv", "--out", tmp_path / "p")
    printed = cli("predict", tmp_path / "p", "--targets", "yo", "--explain").stdout
    assert "yo is 100% the prior's" in printed


@settings(max_examples=15)
@given(
    scores=st.lists(st.floats(0, 1).map(lambda score: round(score, 3)), min_size=1, max_size=9),
    chance=st.sampled_from([None, 0, 0.5]),
    higher=st.booleans(),
)
def test_any_row_gives_ordered_answers_inside_the_range(scores, chance, higher):
    row = TWELVE[: len(scores)].assign(score=scores)
    answers = predict(row, "sv,yo,aak,grc", chance=chance, higher_is_better=higher, range=(0, 1))
    ends = np.c_[np.zeros(4), answers[ENDS], np.ones(4)]
    assert (np.diff(ends) >= 0).all()
    assert (answers["upper"] > answers["lower"]).all()
