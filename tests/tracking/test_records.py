import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import mlflow
import pandas as pd
import pytest

from perfpred import tracking
from perfpred.evaluation import evaluate
from perfpred.evaluation.tuning import tune
from perfpred.ranking import rank
from perfpred.scores import read_scores
from perfpred.tracking.evaluations import log_overview
from perfpred.tracking.views import view_tags

PARENT, NOTE = "mlflow.parentRunId", "mlflow.note.content"


def test_an_evaluation_leads_back_to_its_table_and_compares_by_predictor(client, runs, table):
    quick = {"paper": {"n_estimators": 5}}
    evaluation = evaluate(table, predictors="paper", protocols="e1:2,e2:2", params=quick)
    assert not runs()
    tracking.log_evaluation(evaluation)

    found = runs()
    whole = found[f"evaluate {table.name}"]
    assert whole.info.status == "FINISHED"
    assert whole.data.metrics["e2_mae"] == evaluation.metrics("paper")["e2_mae"]
    assert whole.data.tags["data_hash"] == table.hash
    assert whole.inputs.dataset_inputs[0].dataset.digest == table.hash
    assert len(client.get_run(whole.info.run_id).outputs.model_outputs) == 1
    files = Path(client.download_artifacts(whole.info.run_id, ""))
    assert read_scores(files / "scores.csv").hash == table.hash
    assert len(pd.read_csv(files / "predictions.csv")) == len(evaluation.predictions)
    assert (files / "pictures" / "scores-by-family.png").read_bytes().startswith(b"\x89PNG")

    paper, mean = (found[f"{name} on {table.name}"].data for name in ("paper", "mean"))
    assert paper.tags[PARENT] == mean.tags[PARENT] == whole.info.run_id
    assert (paper.tags["task"], paper.tags["model"]) == (table.name, "xlmr")
    assert (paper.tags["predictor"], paper.params["n_estimators"]) == ("paper", "5")
    assert mean.metrics["e2_mae"] == paper.metrics["e2_baseline_mae"]
    shares = [value for name, value in paper.metrics.items() if name.startswith("importance/")]
    assert sum(shares) == pytest.approx(1)


def test_each_predictor_keeps_its_own_files_and_the_first_run_leads_to_all(
    client, runs, table, monkeypatch
):
    drawn = {}

    def keep(figure, name):
        drawn[mlflow.active_run().info.run_name, name] = figure

    monkeypatch.setattr(mlflow, "log_figure", keep)
    odd = replace(table, name="a|[b](c)")
    quick = {"paper": {"n_estimators": 5}}
    evaluation = evaluate(odd, predictors="auto,paper", protocols="e2:2", params=quick)
    with tracking.open_run("first") as first:
        with tracking.open_run("table") as nested:
            tracking.log_evaluation(evaluation, report=True)
        log_overview({nested: evaluation})

    for name in ("auto", "paper"):
        run = runs()[f"{name} on {odd.name}"].info
        files = Path(client.download_artifacts(run.run_id, ""))
        assert set(pd.read_csv(files / "predictions.csv")["predictor"]) == {name}
        shares = pd.read_csv(files / "importances.csv").groupby("group")["importance"].sum()
        picture = drawn[run.run_name, "pictures/importances.png"]
        assert picture.get_suptitle() == f"What {name} relies on"
        assert [bar.get_width() for bar in picture.axes[0].patches] == pytest.approx(sorted(shares))
        assert run.run_id in runs()["table"].data.tags[NOTE]
    assert ("table", "pictures/importances.png") not in drawn

    note = runs()["first"].data.tags[NOTE]
    assert f"**{evaluation.metrics('auto')['e2_mae']:.3f}** for new languages" in note
    assert f"/runs/{nested})" in note
    assert "[b]" not in note
    (page,) = re.findall(rf"/runs/{first}/artifacts/([^)]+)", note)
    assert "What to test next" in Path(client.download_artifacts(first, page)).read_text("utf-8")


def test_each_saved_view_lists_its_own_runs_from_the_best(client):
    for name, tag in view_tags().items():
        if "sharedViewState" in name:
            state = json.loads(json.loads(tag)["state"])
            stage, metric = state["searchFilter"].split("'")[1], state["orderByKey"].split("`")[1]
            for error in (0.2, 0.1, 0.3):
                with tracking.open_run(str(error), stage=stage):
                    mlflow.log_metric(metric, error)
            order = f"{state['orderByKey']} {'ASC' if state['orderByAsc'] else 'DESC'}"
            found = client.search_runs(["0"], state["searchFilter"], order_by=[order])
            assert [run.info.run_name for run in found] == ["0.1", "0.2", "0.3"]


def test_trials_are_nested_under_the_study(client, runs, table):
    search = {"trials": 3, "folds": 2, "outer_folds": 2, "space": {"n_estimators": [3, 5, 8]}}
    with tracking.open_run("study") as parent:
        tuning = tune(table, search=search, on_trial=tracking.log_trial)
        tracking.log_tuning(tuning)

    found = runs()
    trials = [found[f"trial {number}"].data for number in range(3)]
    assert {trial.tags[PARENT] for trial in trials} == {parent}
    assert [trial.metrics["trial_mae"] for trial in trials] == list(tuning.history["mae"])
    study = found["study"].data
    assert study.params["n_estimators"] == str(tuning.params["n_estimators"])
    assert found[f"paper on {table.name}"].data.metrics["e1_mae"] == study.metrics["paper_mae"]
    assert {"history.csv", "importances.csv"} <= {a.path for a in client.list_artifacts(parent)}


def test_the_best_model_has_the_lowest_rank_whatever_its_name(runs):
    scores = {"<b>=good/../": [0.9, 0.8, 0.7], "bad": [0.5, 0.4, 0.8]}
    frame = pd.DataFrame(scores).assign(target=["en", "sw", "te"])
    tracking.log_ranking(rank(frame.melt("target", var_name="model", value_name="score")))
    ranks = [runs()[name].data.metrics["average_rank_lower_is_better"] for name in scores]
    assert ranks == pytest.approx([4 / 3, 5 / 3])


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_interrupted_run_does_not_read_as_finished(runs, fault):
    with pytest.raises(type(fault)), tracking.open_run("outer"), tracking.open_run("inner"):
        raise fault
    assert [run.info.status for run in runs().values()] == ["FAILED", "FAILED"]


def test_the_plugin_costs_other_users_of_mlflow_no_heavy_import():
    code = (
        "import sys, perfpred.tracking.store; sys.exit(bool({'mlflow', 'pandas'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
