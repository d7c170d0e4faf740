import json

import pandas as pd
import pytest


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text(
        "pivot,en,de,fr,sw,hi\nen,90,81,82,60,70\nde,84,88,80,58,69\nhi,80,75,76,59,79\n"
    )
    return path


def test_evaluate_prints_errors_beside_the_baseline(cli, scores):
    result = cli("evaluate", scores, "--protocol", "e2", "--json")
    results = json.loads(result.stdout)["results"]
    assert [row["predictor"] for row in results] == ["auto", "paper", "mean"]
    assert {row["baseline_mae"] for row in results} == {results[-1]["mae"]}
    assert "generic" in result.stderr
    assert "case2" in cli("evaluate", scores, "--predictor", "mean", "--details").stdout


def test_train_then_predict_a_file_of_queries(cli, scores, tmp_path):
    saved, queries, out = tmp_path / "saved", tmp_path / "q.csv", tmp_path / "new" / "p.csv"
    queries.write_text("pivot;target;note\nde;Yoruba;=1+1\nen;swh;b\nde;Yoruba;c\n")
    assert cli("train", scores, "--out", saved, "--model", "xlmr").exit_code == 0
    assert cli("predict", saved, "--queries", queries, "--out", out).exit_code == 0
    found = pd.read_csv(out)
    assert list(found) == ["pivot", "target", "note", "predicted", "lower", "upper", "basis"]
    assert list(found["target"]) == ["Yoruba", "swh", "Yoruba"]
    assert found["predicted"][1] == pytest.approx(60)
    assert found["note"][0] == "'=1+1"

    assert "weight" in cli("predict", saved, "--targets", "nl", "--explain").stdout
    overwrite = cli("predict", saved, "--queries", queries, "--out", queries)
    misspelt = cli("predict", saved, "--targets", "jp")
    assert (overwrite.exit_code, misspelt.exit_code) == (2, 2)
    assert "ja" in misspelt.stderr


def test_train_never_replaces_a_folder_that_it_did_not_write(cli, scores):
    assert cli("train", scores, "--out", scores.parent).exit_code == 2
    assert scores.exists()


@pytest.mark.parametrize("out", ["p.json", "p.xlsx", "saved/profile/measures.npz"])
def test_predictions_go_to_no_misleading_name_and_not_over_the_predictor(
    cli, scores, tmp_path, out
):
    cli("train", scores, "--out", tmp_path / "saved", "--predictor", "mean")
    result = cli("predict", tmp_path / "saved", "--targets", "yo", "--out", tmp_path / out)
    assert result.exit_code == 2
    assert ("is an input" if "saved" in out else "would mislead") in result.stderr


def test_evaluate_spares_the_files_of_a_folder_that_it_reads(cli, scores):
    assert "is an input" in cli("evaluate", scores.parent, "--out", scores).stderr


def test_scores_predict_as_their_saved_predictor_does(cli, scores, tmp_path):
    cli("train", scores, "--out", tmp_path / "saved", "--model", "xlmr")
    question = ["--model", "xlmr", "--targets", "sw,yo", "--threshold", 60, "--json"]
    direct, saved = (cli("predict", source, *question) for source in (scores, tmp_path / "saved"))
    assert direct.exit_code == 0
    assert direct.stdout == saved.stdout


def test_a_saved_predictor_takes_no_scores_or_reading_options(cli, scores, tmp_path):
    cli("train", scores, "--out", tmp_path / "saved", "--predictor", "mean")
    for more in ([scores], ["--scale", 100]):
        assert "alone" in cli("predict", tmp_path / "saved", *more, "--targets", "sw").stderr
