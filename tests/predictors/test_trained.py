import pandas as pd
import pytest

import perfpred
from perfpred import InputError


@pytest.fixture(scope="module")
def mixes(simulate):
    return perfpred.train(simulate("mixes"), model="xlmr")


@pytest.mark.parametrize(
    ("target", "mix", "basis"),
    [
        ("sw", "en:3000,de:2000,hi:1000", "new mix"),
        ("sw", "en:3000,de:2000,sw:1000", "new pivot"),
        ("sw", "en:3000000", "new mix; outside the sizes seen"),
        ("ja", "en:3000,de:2000,hi:1000", "new language; 90% from the prior"),
        (
            "yo",
            "en:3000,de:2000,hi:1000",
            "new language; outside pre-training; 100% from the prior",
        ),
    ],
)
def test_the_basis_names_the_kind_of_query(mixes, target, mix, basis):
    assert mixes.predict(target, mix=mix)["basis"].item() == basis


def test_measured_and_missing_cells(simulate):
    scores = simulate("pivots")
    answers = perfpred.train(scores.drop(index=1)).predict("en,de")
    assert list(answers["mix"]) == ["en", "en"]
    assert list(answers["basis"]) == ["measured", "missing cell"]
    assert answers["predicted"][0] == pytest.approx(scores["score"][0])
    assert answers["predicted"][1] == pytest.approx(scores["score"][1], abs=0.03)


def test_too_few_languages_widen_the_interval_and_say_so():
    scores = pd.DataFrame({"target": ["en", "de"], "score": [80.0, 75.0]})
    answer = perfpred.train(scores, params={"without": ["prior"]}).predict("sw").iloc[0]
    assert (answer["lower"], answer["upper"]) == (0, 100)
    assert "few cases" in answer["basis"]


def test_a_threshold_agrees_with_the_interval(mixes):
    ask = {"targets": "sw", "mix": "en:3000,de:2000"}
    answer = mixes.predict(**ask).iloc[0]
    bars = [answer["lower"], answer["predicted"], answer["upper"]]
    found = pd.concat(mixes.predict(**ask, threshold=bar) for bar in bars)
    assert list(found["probability"]) == pytest.approx([0.95, 0.5, 0.05], abs=0.01)
    assert list(found["verdict"]) == ["likely", "test first", "unlikely"]


@pytest.mark.parametrize(
    ("kind", "question", "message"),
    [
        ("mixes", {"mix": "en"}, "amounts of data"),
        ("pivots", {"mix": "en:10,de:10"}, "one pivot at a time"),
        ("models", {"mix": "en:10"}, "not fine-tuned"),
        ("models", {"model": "model-1"}, "Did you mean"),
        ("models", {"threshold": 80}, "from 0 to 1"),
        ("models", {"coverage": 90}, "such as 0.9"),
    ],
)
def test_questions_that_the_scores_cannot_answer_are_refused(simulate, kind, question, message):
    with pytest.raises(InputError, match=message):
        perfpred.train(simulate(kind), predictor="mean").predict("sw", **question)


def test_a_fraction_as_threshold_for_percentages_is_refused(simulate):
    scores = simulate("pivots")
    trained = perfpred.train(scores.assign(score=scores["score"] * 100), predictor="mean")
    with pytest.raises(InputError, match="did you mean 80"):
        trained.predict("sw", threshold=0.8)


def test_the_papers_variants_have_the_features_of_table_5(simulate):
    def groups(kind, name):
        return perfpred.train(simulate(kind), predictor=name).importances()["group"]

    assert len(groups("pivots", "paper")) == 4
    assert len(groups("mixes", "paper-none")) == 2 + 6
    assert len(groups("mixes", "paper")) == len(groups("mixes", "paper-data-only")) == 2 + 3 * 6


def test_a_lone_runs_measured_score_stands_as_it_is():
    scores = pd.DataFrame({"target": ["en", "de", "hi", "sw"], "score": [80.0, 75, 70, 60]})
    answer = perfpred.train(scores).predict("en", threshold=70).iloc[0]
    assert list(answer[["predicted", "lower", "upper", "verdict"]]) == [80, 80, 80, "likely"]
