"""MLflow's own servers, on loopback."""

import json
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from perfpred.predictors import load

pytestmark = pytest.mark.server


def post(address, *records, **params):
    body = json.dumps({"dataframe_records": records, "params": params}).encode()
    try:
        answer = urlopen(
            Request(f"{address}/invocations", body, {"Content-Type": "application/json"})
        )
    except HTTPError as refusal:
        answer = refusal
    with answer:
        return answer.status, json.load(answer)


def test_a_model_goes_through_a_tracking_server_to_a_scoring_server(clone, tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "scoring").mkdir()
    server = replace(clone, folder=tmp_path / "server")
    with server.serving("mlflow", "server") as tracking:
        clone.env["MLFLOW_TRACKING_URI"] = tracking
        settings = ["task=data/mixes.csv", "predictor=auto", "register_as=topics@best", "out=saved"]
        clone.run("mlflow", "run", ".", "-e", "train", *(f"-P{each}" for each in settings))
        (run,) = clone.runs()
        assert "scores.csv" in [file.path for file in clone.client.list_artifacts(run.info.run_id)]
        assert not (clone.folder / "mlflow.db").exists()

        scoring = replace(clone, folder=tmp_path / "scoring")
        serve = ["mlflow", "models", "serve", "-m", "models:/topics@best", "--env-manager", "local"]
        with scoring.serving(*serve) as address:
            status, answer = post(address, {"target": "Swahili", "mix": "en:200"}, coverage=0.8)
            expected = load(clone.folder / "saved").predict("Swahili", mix="en:200", coverage=0.8)
            assert status == 200
            assert answer["predictions"] == [pytest.approx(expected.iloc[0].to_dict())]
            for record, cause in [
                ({"target": "Klingonese", "mix": "en:200"}, "Klingonese"),
                ({"target": "sw", "mix": "en:lots"}, "en:lots"),
                ({"target": "sw"}, "Give amounts of data"),
                ({"mix": "en:200"}, "target"),
            ]:
                status, answer = post(address, record)
                assert (status, cause in answer["message"]) == (400, True), answer
