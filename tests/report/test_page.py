import re

import numpy as np
import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.planning import plan
from perfpred.predictors import train
from perfpred.report import listing, write_report
from perfpred.report.trust import KNOWN, NEW, SMALLER


@pytest.fixture
def report(tmp_path):
    def write(scores, **options):
        out = tmp_path / "new" / "report.html"
        found = write_report(scores, out, **{"predictor": "additive", **options})
        return found, out.read_text(encoding="utf-8")

    return write


def test_the_command_writes_a_page_that_needs_nothing_else(cli, pivots, tmp_path):
    pivots.to_csv(tmp_path / "scores.csv", index=False)
    out = tmp_path / "report.html"
    result = cli("report", tmp_path / "scores.csv", "--out", out, "--model", "xlmr")
    assert result.exit_code == 0, result.output
    page = out.read_text(encoding="utf-8")
    addresses = re.findall(r'(?:src|href)="(.{1,5})', page)
    assert all(address.startswith(("#", "data:")) for address in addresses)
    for words in ["intervals held", "Error on new languages", "Do the intervals", "relies on"]:
        assert words in page


def test_the_same_scores_give_the_same_page(report, pivots):
    assert report(pivots)[1] == report(pivots)[1]


def test_trust_is_the_evaluations_error_in_words(report, pivots):
    found, page = report(pivots)
    smaller, known, new = found.trust
    assert (smaller.languages, known.languages, new.languages) == (SMALLER, KNOWN, NEW)
    assert page.index(SMALLER) < page.index(KNOWN)
    metrics = found.evaluation.metrics("additive")
    assert smaller.error == pytest.approx(100 * metrics["smaller_mae"])
    assert known.error == pytest.approx(100 * metrics["e1_mae"])
    assert new.baseline_error == pytest.approx(100 * metrics["e2_baseline_mae"])
    assert known.grade == "far better"
    assert f"<strong>{known.error:.1f} points</strong>" in page


def test_noise_is_not_sold_as_skill(report, pivots):
    noise = np.random.default_rng(0).uniform(40, 60, len(pivots))
    found, page = report(pivots.assign(score=noise))
    assert {trust.grade for trust in found.trust} <= {"no better", "unproven"}
    assert "Measure before you rely" in page


def test_one_score_per_language_says_nothing_of_known_languages(report, pivots):
    found, page = report(pivots[pivots["pivot"] == "en"])
    assert [trust.languages for trust in found.trust] == [SMALLER, NEW]
    assert "Not tested" in page


def test_predictions_are_those_of_predict_and_measured_scores_stay(report, pivots):
    found, _ = report(pivots, targets="Yoruba,sw", mix="de", threshold=70)
    scores = found.scores.set_index("target")
    expected = train(pivots, predictor="additive").predict("yo", mix="de", threshold=70).iloc[0]
    shared = ["lower", "upper", "basis", "probability", "verdict"]
    assert list(scores.loc["Yoruba", ["score", *shared]]) == list(expected[["predicted", *shared]])
    measured = scores[scores["measured"]]
    given = pivots[pivots["pivot"] == "de"].set_index("target")["score"]
    assert measured["score"].to_dict() == pytest.approx(given.to_dict())
    assert measured["lower"].isna().all()
    assert list(scores["verdict"][["en", "th"]]) == ["reached", "missed"]


def test_where_lower_is_better_a_low_score_reaches_the_threshold(report, pivots):
    found, _ = report(pivots.rename(columns={"score": "wer"}), threshold=70)
    assert list(found.scores.set_index("target")["verdict"][["en", "th"]]) == ["missed", "reached"]


def test_without_targets_widely_spoken_languages_stand_in(report, pivots):
    scores = report(pivots)[0].scores
    predicted = set(scores["name"][~scores["measured"]])
    assert {"Bengali", "Portuguese"} <= predicted
    assert not predicted & set(scores["name"][scores["measured"]])


def test_predictions_unlike_any_that_were_tested_carry_a_warning(report, mixes):
    found, page = report(mixes, model="xlmr", targets="yo,te", mix="en:900000")
    assert len(found.warnings) == 2
    assert "pre-training: Yoruba." in page
    assert not report(mixes, model="xlmr", targets="te")[0].warnings


def test_a_budget_adds_the_plan_that_plan_makes(report, mixes):
    options = {"mix": "en:1000", "budget": 2000}
    found, page = report(mixes, predictor="paper", targets="sw,hi", **options)
    made = plan(train(mixes, predictor="paper"), "sw,hi", **options)
    assert found.plan.add == made.add != {}
    assert "Data to add" in page
    assert "What each budget would buy" in report(mixes, plan=made)[1]


def test_single_pivots_are_ranked_for_the_targets(report, pivots):
    found, page = report(pivots, targets="fr,es")
    assert found.plan.pivot == "en"
    assert "Which language to fine-tune on" in page


def test_several_models_are_ranked(report, models):
    found, page = report(models(["best", "<b>worst</b>"], 15))
    assert list(found.ranking.overall["model"]) == ["best", "<b>worst</b>"]
    assert "&lt;b&gt;worst" in page
    assert "<b>" not in page


def test_what_is_left_out_is_said(report, models, monkeypatch):
    monkeypatch.setattr(listing, "MOST_CELLS", 30)
    apart = pd.concat([models(["a"], 20).head(10), models(["b"], 20).tail(10)])
    found, page = report(apart)
    assert found.ranking is None
    assert "could not rank" in page
    assert "lists 1 of 2 models" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 100}, "--targets"),
        ({"targets": "Klingonese"}, "Unknown language"),
        ({"targets": "sw", "threshold": 0.7}, "did you mean 70"),
    ],
)
def test_a_mistake_writes_nothing(report, pivots, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        report(pivots, **options)
    assert not list(tmp_path.iterdir())


def test_the_scores_are_never_overwritten(cli, pivots, tmp_path):
    path = tmp_path / "scores.csv"
    pivots.to_csv(path, index=False)
    assert cli("report", path, "--out", path).exit_code == 2
    assert len(pd.read_csv(path)) == len(pivots)
