"""Each entry point, run in this process."""

import importlib
import json
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from perfpred.predictors import load
from perfpred.scores import read_scores

ROOT = Path(__file__).parents[2]
MIXES = ["--task", "data/mixes.csv"]


def logged(here, run, file):
    return Path(here.client.download_artifacts(here.runs(run)[0].info.run_id, file))


def test_every_entry_point_is_a_stage():
    for name, entry in YAML().load(ROOT / "MLproject")["entry_points"].items():
        assert entry["command"] == f"python -m pipelines.{name} --task {{task}}"
        assert importlib.import_module(f"pipelines.{name}").main.name == name


def test_the_stages_hand_their_files_on(here, stage):
    for name in ("check", "prepare", "features", "tune", "train", "evaluate"):
        stage(name, "--dvc", "--task", "pivots")
    folder = Path("outputs/tasks/pivots")
    table = read_scores("data/pivots.csv")
    assert load(folder / "predictor").table.hash == table.hash
    assert len(pd.read_csv(folder / "pairs.csv")) == len(table)
    assert len(pd.read_csv(folder / "errors.csv")) == len(table.targets)
    assert {run.data.tags["data_hash"] for run in here.runs("trial 1")} == {table.hash}
    metrics = json.loads((folder / "metrics.json").read_text())
    run = here.runs("paper on pivots")[0].data
    assert metrics["paper"]["e2_mae"] == round(run.metrics["e2_mae"], 5)
    assert (run.tags["model"], run.params["protocols"]) == ("xlmr", "e1:2,e2:2")


def test_under_dvc_the_task_comes_from_the_stages_name_and_not_a_shell(stage, monkeypatch):
    for entry in YAML().load(ROOT / "dvc.yaml")["stages"].values():
        assert "$" not in entry.get("do", entry)["cmd"]
    monkeypatch.setenv("DVC_STAGE", "../dvc.yaml:prepare@no-such-task")
    assert "no-such-task" in stage("prepare", "--dvc", status=2)


def test_the_default_run_has_the_means_of_its_tasks(here, stage):
    here.edit("default: [pivots]", "default: [pivots, data/mixes.csv]")
    output = stage("evaluate", "--predictors", "additive", "--protocols", "e1:2,e2:2")
    parts = [here.runs(f"evaluate {name}")[0].data.metrics for name in ("pivots", "data/mixes.csv")]
    whole = here.runs("evaluate pivots, data/mixes.csv")[0].data.metrics
    for name in ("e1_mae", "e2_mae", "e2_baseline_mae"):
        assert whole[name] == pytest.approx((parts[0][name] + parts[1][name]) / 2)
        assert f"{parts[1][name]:.4f}" in output


def test_a_table_of_two_tasks_gets_a_study_for_each(here, stage):
    scores = pd.read_csv("data/pivots.csv")
    pd.concat([scores.assign(task="a"), scores.assign(task="b")]).to_csv("two.csv", index=False)
    stage("tune", "--task", "two.csv", "--trials", "1")
    assert all(here.runs(f"tune two.csv: {task}")[0].data.metrics["tuned_mae"] for task in "ab")


def test_predict_asks_a_folder_an_alias_or_a_fresh_predictor_alike(here, stage):
    stage("train", *MIXES, "--out", "saved", "--register_as", "topics@best")
    expected = load("saved").predict("sw,yo", mix="en:200")["predicted"].tolist()
    for source in (["--trained", "saved"], ["--trained", "models:/topics@best"], MIXES):
        stage("predict", *source, "--targets", "sw,yo", "--mix", "en:200")
        answers = pd.read_csv(logged(here, "predict data/mixes.csv", "predictions.csv"))
        assert answers["predicted"].tolist() == pytest.approx(expected)


def test_predict_keeps_its_queries(stage):
    Path("queries.csv").write_text("pivot,target\nen,sw\n")
    assert "is an input" in stage(
        "predict", "--queries", "queries.csv", "--out", "queries.csv", status=2
    )
    stage("predict", "--queries", "queries.csv", "--out", "answers.csv")
    assert pd.read_csv("answers.csv")["target"].tolist() == ["sw"]


def test_plan_and_next_take_the_options_of_their_commands(here, stage):
    here.edit("rank:", "plan: {targets: [sw, en], costs: {en: 2}, budget: 900}\nrank:")
    stage("plan", *MIXES, "--budget", "300", "--extrapolate", "false")
    plan = json.loads(logged(here, "plan data/mixes.csv", "plan.json").read_text())
    assert plan["cost"] <= plan["budget"] == 300
    assert [row["target"] for row in plan["targets"]] == ["sw", "en"]
    assert "Did you mean budget?" in stage("plan", *MIXES, "--bugdet", "300", status=2)
    stage("next", "--k", "2")
    assert len(json.loads(logged(here, "next pivots", "next.json").read_text())["languages"]) == 2


@pytest.mark.parametrize("name", ["predict", "plan", "next", "report", "train"])
def test_no_stage_writes_over_scores_or_starts_work_that_it_cannot_keep(here, stage, name):
    scores, runs = Path("data/mixes.csv").read_bytes(), len(here.runs())
    assert "Choose another" in stage(name, "--out", "data/mixes.csv", status=2)
    assert "Cannot write" in stage(name, "--out", "params.yaml/out", status=2)
    assert (Path("data/mixes.csv").read_bytes(), len(here.runs())) == (scores, runs)


def test_report_is_logged(here, stage):
    stage("report", "--predictor", "additive", "--out", "page.html")
    assert (
        logged(here, "report pivots", "report.html").read_bytes() == Path("page.html").read_bytes()
    )


def test_rank_logs_each_model(here, stage):
    output = stage("rank", "--task", "sib200/llms", "--ties", "ordinal")
    assert here.runs("rank sib200/llms")[0].data.params["ties"] == "ordinal"
    ranks = pd.read_csv(logged(here, "rank sib200/llms", "overall.csv"))
    assert ranks["average_rank"].is_monotonic_increasing
    assert all(model in output and here.runs(model) for model in ranks["model"])


def test_bad_scores_fail_the_run_with_one_message(here, stage):
    Path("bad.csv").write_text("target,score\nsw,0.5\nKlingonese,0.4\n")
    assert "Klingonese" in stage("evaluate", "--task", "bad.csv", status=2)
    assert here.runs("evaluate bad.csv")[0].info.status == "FAILED"


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ("tasks: {mine: {scores: xpos}}", "perfpred check NAME"),
        ("tasks: {mine: {scores: data, model: data}}", "data/profiles"),
        ("tasks: {mine: {scores: data}}\nevaluate: {test: data}", "-P test=FILE"),
    ],
)
def test_check_refuses_what_dvc_cannot_follow(stage, tmp_path, monkeypatch, settings, remedy):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("params.yaml").write_text(f"{settings}\ndefault: mine\n")
    assert remedy in stage("check", status=2)
