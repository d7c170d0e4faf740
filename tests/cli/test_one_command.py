"""Commands on several sources at once, and what `--model` means in each."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred.features import load_profile, model_profiles

MODELS = ["Llama 3 8B", "BLOOM 7B", "xglm-7.5B", "other"]
LANGUAGES = ["en", "de", "hi", "sw", "yo"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = product(MODELS, ["qa", "nli"], LANGUAGES)
    frame = pd.DataFrame(cells, columns=["model", "task", "target"])
    frame.assign(score=np.random.default_rng(0).uniform(0.3, 0.8, 40)).to_csv(
        "all.csv", index=False
    )
    (tmp_path / "mine.csv").write_text("task,language,score\nqa,en,0.9\nqa,de,0.8\n")
    (tmp_path / "row.csv").write_text("en,de,fr,hi\n0.9,0.8,0.8,0.7\n")


def predicted(cli, *args):
    result = cli("predict", *args, "--json")
    assert result.exit_code == 0, result.stderr
    return pd.DataFrame(json.loads(result.stdout)["predictions"])


def test_unnamed_scores_are_the_models_and_every_task_is_predicted(cli):
    found = predicted(cli, "mine.csv", "all.csv", "--model", "my-llm", "--targets", "en,sw")
    assert set(found["model"]) == {"my-llm"}
    assert list(found["task"]) == ["nli", "nli", "qa", "qa"]
    assert list(found["basis"].str.startswith("measured")) == [False, False, True, False]
    assert found["predicted"][2] == pytest.approx(0.9)


def test_a_task_that_the_model_never_ran(cli):
    question = ["mine.csv", "all.csv", "--model", "mine", "--task", "nli"]
    found = predicted(cli, *question, "--targets", "sw")
    assert found[["model", "task"]].to_numpy().tolist() == [["mine", "nli"]]
    pd.DataFrame({"target": ["sw"]}).to_csv("q.csv", index=False)
    assert predicted(cli, *question, "--queries", "q.csv")["predicted"][0] == found["predicted"][0]
    assert cli("predict", *question, "--targets", "ha", "--explain").exit_code == 0


@pytest.mark.parametrize(
    ("name", "row"),
    [("meta-llama/Meta-Llama-3-8B", "Llama 3 8B"), ("bloom", "BLOOM 7B"), ("./mine", "other")],
)
def test_a_model_is_found_by_any_spelling_or_by_its_profile(cli, name, row):
    replace(load_profile("mt5"), name="Other").save("mine")
    found = predicted(cli, "all.csv", "--model", name, "--task", "qa", "--targets", "sw")
    assert list(found["model"]) == [row]


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("all.csv", "Llama-3-8B-Instruct", "Unknown model"),
        ("all.csv", "xlmr", "Unknown model"),
        ("row.csv", "xlmrr", "Did you mean xlmr"),
        ("row.csv", "./gone", "Unknown profile or folder"),
    ],
)
def test_a_model_that_is_not_there_is_refused(cli, source, name, message):
    assert message in cli("predict", source, "--model", name, "--targets", "sw").stderr


def test_a_lone_unnamed_model_takes_any_name_but_no_other_profile_once_saved(cli):
    assert "generic" in cli("predict", "row.csv", "--model", "my-llm", "--targets", "sw").stderr
    cli("train", "row.csv", "--model", "xlmr", "--predictor", "mean", "--out", "saved")
    assert "not mbert" in cli("predict", "saved", "--model", "mbert", "--targets", "sw").stderr


def test_each_model_has_its_own_profile():
    def names(given):
        return [profile.name for profile in model_profiles(MODELS, load_profile(given)).values()]

    assert names(None) == names("bloom") == ["generic", "bloom", "xglm", "generic"]
    assert names("xlmr") == ["xlmr", "bloom", "xglm", "xlmr"]


def test_train_evaluate_and_report_take_several_sources(cli):
    common = ["mine.csv", "all.csv", "--model", "my-llm", "--predictor", "mean"]
    assert cli("train", *common, "--out", "saved").exit_code == 0
    assert set(perfpred.load("saved").table.frame["model"]) == {"my-llm", *MODELS}
    results = json.loads(cli("evaluate", *common, "--protocol", "e1", "--json").stdout)["results"]
    assert results[0]["cells"] == 2
    assert "is an input" in cli("report", *common, "--out", "all.csv").stderr


@pytest.mark.slow
def test_a_report_lists_the_named_model_alone():
    found = perfpred.write_report(["mine.csv", "all.csv"], "r.html", model="M", predictor="mean")
    assert set(found.scores["model"]) == {"M"}
    assert set(found.scores["task"]) == {"qa", "nli"}


def test_plan_and_next_take_scores(cli):
    pivots = pd.DataFrame({"pivot": ["en", "de"], "en": [90, 80], "sw": [60, 70], "hi": [70, 71]})
    pivots.to_csv("pivots.csv", index=False)
    result = cli("plan", "pivots.csv", "--targets", "sw", "--model", "xlmr", "--json")
    assert json.loads(result.stdout)["pivot"] == perfpred.plan(pivots, "sw").pivot == "de"
    result = cli("next", "all.csv", "--only-task", "qa", "-k", 2, "--json")
    assert len(json.loads(result.stdout)["languages"]) == 2
