import html
import re
from dataclasses import replace

import pandas as pd
import pytest

from perfpred.cli.report import command
from perfpred.errors import InputError
from perfpred.planning import choose_next, plan, selection
from perfpred.predictors import train
from perfpred.report import listing


def text(page):
    """What a reader sees."""
    words = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page)
    return " ".join(html.unescape(words).split())


def test_the_command_writes_a_page_that_needs_nothing_else(cli, pivots, tmp_path):
    pivots.to_csv(tmp_path / "scores.csv", index=False)
    out = tmp_path / "report.html"
    result = cli("report", tmp_path / "scores.csv", "--out", out, "--model", "xlmr")
    assert result.exit_code == 0, result.output
    page = out.read_text(encoding="utf-8")
    addresses = re.findall(r'(?:src|href)="(.{1,5})', page)
    assert all(address.startswith(("#", "data:")) for address in addresses)
    for words in ["Expect to be off by", "intervals held", "Measured scores, by"]:
        assert words in page


def test_the_same_scores_give_the_same_page(report, pivots):
    assert report(pivots)[1] == report(pivots)[1]


def test_the_page_leads_with_the_targets_and_then_what_to_test(report, pivots):
    found, page = report(pivots, targets="en,Yoruba,th", threshold=70)
    assert list(found.answer["verdict"]) == ["likely", "test first", "unlikely"]
    order = ["Ship: 1", "English", "Test first: 1", "Yoruba", "Do not ship: 1", "Thai"]
    order += ["What to test next", "Evaluate the model in Yoruba.", "be trusted", "All scores"]
    assert re.search(".*".join(order), text(page.partition("<main>")[2]))


def test_every_row_is_as_predict_gives_it(report, pivots):
    near = pivots.query("pivot == 'de' and target == 'tr'")["score"].item() - 0.05
    found, _ = report(pivots, targets="Yoruba,sw", mix="de", threshold=near)
    scores = found.scores.set_index("target")
    trained = train(pivots, predictor="additive")
    expected = trained.predict(list(scores.index), mix="de", threshold=near).set_index("target")
    shared = ["lower", "upper", "basis", "probability", "verdict"]
    pd.testing.assert_frame_equal(scores[shared], expected[shared], check_dtype=False)
    assert scores["score"]["Yoruba"] == expected["predicted"]["Yoruba"]
    assert scores["verdict"]["tr"] == "test first"
    given = pivots[pivots["pivot"] == "de"].set_index("target")["score"]
    assert scores["score"][scores["measured"]].to_dict() == pytest.approx(given.to_dict())


def test_where_lower_is_better_a_low_score_ships_and_is_best(report, models):
    scores = models(["high", "middle", "low"], 15).rename(columns={"score": "wer"})
    found, _ = report(scores, targets=list(scores["target"][[0, 14]]), threshold=70)
    assert list(found.answer["verdict"]) == ["unlikely", "likely"]
    assert set(found.answer["model"]) == {"low"}


def test_without_targets_widely_spoken_languages_stand_in(report, pivots):
    found = report(pivots)[0]
    assert {"Bengali", "Portuguese"} <= set(found.answer["name"])
    assert not set(found.answer["name"]) & set(found.scores["name"][found.scores["measured"]])


def test_a_partly_run_model_leads_with_its_gaps_and_the_cells_that_next_picks(report, models):
    whole = models(list("abcdef"), 8)
    tasks = pd.concat([whole.assign(task="qa"), whole.assign(task="nli").query("model != 'f'")])
    found, page = report(tasks, model="f")
    assert set(found.answer["task"]) == {"nli"}
    assert len(found.answer) == 8
    (pick,) = found.picks
    assert pick.advice.cells == choose_next(found.trained, model="f").cells != ()
    assert "Evaluate f on the tasks and languages below" in text(page)
    assert found.trust[0].languages == "Tasks that the model never ran"


def test_predictions_unlike_any_that_were_tested_carry_a_warning(report, mixes):
    found, page = report(mixes, model="xlmr", targets="yo,te", mix="en:900000")
    assert len(found.warnings) == 2
    assert "pre-training: Yoruba." in page
    assert not report(mixes, model="xlmr", targets="te")[0].warnings


def test_the_page_advises_only_options_that_report_has(report, mixes, models):
    made = plan(train(mixes, predictor="additive"), "sw,ur", mix="en:1000", budget=2000)
    notes = ("Kept (--extrapolate goes past).", "Also kept. --pivots can allow it.")
    apart = pd.concat([models(["a"], 20).head(10), models(["b"], 20).tail(10)])
    pages = report(mixes, plan=replace(made, notes=notes))[1], report(apart)[1]
    assert "Kept. Also kept." in text(pages[0])
    advised = set(re.findall(r"--[a-z-]+", text("".join(pages))))
    assert {"--targets"} < advised <= {name for each in command.params for name in each.opts}


def test_a_budget_adds_the_plan_that_plan_makes(report, mixes):
    options = {"mix": "en:1000", "budget": 2000}
    found, page = report(mixes, predictor="paper", targets="sw,hi", **options)
    made = plan(train(mixes, predictor="paper"), "sw,hi", **options)
    assert found.plan.add == made.add != {}
    assert "Data to add" in page
    assert found.trust[0].languages == "A mix that was never trained"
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
    assert "could not be ranked" in page
    assert "lists 1 of 2 models" in page


def test_past_the_limit_of_next_the_open_targets_are_still_named(report, pivots, monkeypatch):
    monkeypatch.setattr(selection, "MOST_LANGUAGES", 3)
    page = text(report(pivots, targets="yo,te")[1])
    assert "Evaluate the model in Yoruba, Telugu." in page
    assert "not put in order" in page
    assert "--candidates" not in page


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
