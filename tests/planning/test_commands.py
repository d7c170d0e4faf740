import json

import pytest

from perfpred.predictors import train


@pytest.fixture(scope="module")
def folder(tmp_path_factory, scores_with):
    folder = tmp_path_factory.mktemp("planning") / "predictor"
    train(scores_with(), model="xlmr").save(folder)
    return folder


def test_plan_as_json_agrees_with_predict(cli, folder, tmp_path, true_scores):
    out = tmp_path / "missing" / "plan.json"
    asked = ["--targets", "sw,te", "--mix", "en:1000", "--weights", "te:0.5"]
    found = json.loads(cli("plan", folder, *asked, "--budget", 1003, "--out", out, "--json").stdout)
    assert found == json.loads(out.read_text())
    assert sum(found["add"].values()) == found["cost"] <= 1003
    assert found["before"] < found["equal_split"] <= found["after"]
    added = [found["add"].get(pivot, 0) for pivot in ["en", "de", "sw", "te"]]
    ours, equal = true_scores([added, [0, 0, 501, 501]])[["sw", "te"]] @ [2 / 3, 1 / 3]
    assert ours > equal - 0.005
    predicted = cli("predict", folder, "--targets", "sw,te", "--mix", found["mix"], "--json")
    sw, te = (row["predicted"] for row in json.loads(predicted.stdout)["predictions"])
    assert found["after"] == pytest.approx((2 * sw + te) / 3)


def test_plan_prints_its_answer_first(cli, folder):
    result = cli("plan", folder, "--targets", "sw", "--budget", 500, "--floors", 0.99)
    assert result.stdout.startswith("Add ")
    assert "not reached" in result.stdout and "Score against budget" in result.stdout


def test_next_prints_languages(cli, folder):
    asked = ["next", folder, "--targets", "sw,fi,th", "-k", 2]
    assert sorted(json.loads(cli(*asked, "--json").stdout)["languages"]) == ["fi", "th"]
    assert "Finnish" in cli(*asked).stdout


def test_the_predictor_is_not_overwritten(cli, folder):
    inside = next(folder.glob("*.json"))
    result = cli("plan", folder, "--targets", "sw", "--budget", 500, "--out", inside)
    assert result.exit_code == 2 and "is an input" in result.stderr
