from pathlib import Path

import mlflow
import pandas as pd
import pytest

import perfpred
from perfpred import tracking
from perfpred.errors import InputError

QUERIES = pd.DataFrame({"target": ["Swahili", "yo"], "mix": "en:300,hi:200"})


def test_a_registered_model_answers_by_alias_in_another_folder(client, trained, monkeypatch):
    tracking.log_predictor(trained, register="topics@best")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")

    model = mlflow.pyfunc.load_model("models:/topics@best")
    expected = trained.predict_queries(QUERIES, coverage=0.5)
    pd.testing.assert_frame_equal(model.predict(QUERIES, {"coverage": 0.5}), expected)
    judged = model.predict(QUERIES, {"threshold": 0.6})
    pd.testing.assert_frame_equal(judged, trained.predict_queries(QUERIES, threshold=0.6))
    assert {"probability", "verdict"} <= set(judged) & set(
        model.metadata.signature.outputs.input_names()
    )
    assert len(model.predict(model.input_example)) == 3
    with pytest.raises(mlflow.MlflowException, match="Klingonese"):
        model.predict(QUERIES.assign(target="Klingonese"))
    fetched = tracking.load_logged("models:/topics@best")
    pd.testing.assert_frame_equal(fetched.predict_queries(QUERIES, coverage=0.5), expected)

    folder = Path(mlflow.artifacts.download_artifacts("models:/topics@best", dst_path="copy"))
    assert not list(folder.rglob("*.pkl"))
    assert "perfpred" not in (folder / "requirements.txt").read_text()


def test_an_unknown_model_is_refused(client):
    with pytest.raises(InputError, match="Cannot fetch the model models:/nothing@best"):
        tracking.load_logged("models:/nothing@best")


def test_a_logged_model_answers_for_a_task_that_a_model_never_ran(client):
    cells = pd.MultiIndex.from_product([list("abcde"), ["one", "two"], ["en", "de", "sw"]])
    scores = cells.to_frame(index=False, name=["model", "task", "target"])
    scores["score"] = 0.2 + scores.index / 50
    tracking.log_predictor(perfpred.train(scores[:-3]), register="tasks@best")
    model = mlflow.pyfunc.load_model("models:/tasks@best")
    found = model.predict(scores[-3:].drop(columns="score"), {"threshold": 0.3})
    assert found["basis"].str.startswith("new task").all()
    assert (found["probability"] > 0.5).all()
