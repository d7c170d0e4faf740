import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from perfpred import tracking
from perfpred.evaluation import evaluate
from perfpred.evaluation.tuning import tune
from perfpred.ranking import rank
from perfpred.scores import read_scores

PARENT = "mlflow.parentRunId"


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
