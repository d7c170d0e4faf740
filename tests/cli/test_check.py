import json

import pytest


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("Model;EN;jp;Avg\nA;71,2;50;60\nB;-;40;40\n")
    return path


def test_check_says_how_a_file_is_read(cli, scores):
    result = cli("check", scores, "--language", "jp=ja")
    assert result.exit_code == 0
    for said in ("3 scores", "models as rows", "percentages", "Avg", "1 missing", "Japanese"):
        assert result.output.count(said) == 1


def test_the_clean_file_needs_no_options(cli, scores, tmp_path):
    out = tmp_path / "new" / "clean.csv"
    first = json.loads(cli("check", scores, "--language", "jp=ja", "--out", out, "--json").stdout)
    again = json.loads(cli("check", out, "--json").stdout)
    assert first["languages"][1] == {"written": "jp", "key": "jpn_Jpan", "language": "Japanese"}
    assert all(first[fact] == again[fact] for fact in ("hash", "tasks", "languages"))


def test_reading_options(cli, scores):
    options = ["--column", "ignore=jp", "--only-model", "A", "--lower-is-better", "--metric", "x"]
    [task] = json.loads(cli("check", scores, *options, "--json").stdout)["tasks"]
    assert (task["scores"], task["metric"], task["higher_is_better"]) == (1, "x", False)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ([], "scores.csv, row 2, column 'jp': Unknown language 'jp'. Did you mean ja?"),
        (["--language", "jp"], "SPELLING=CODE"),
        (["--column", "modle=Model"], "Did you mean model?"),
        (["--column", "model=Modl"], "Did you mean Model?"),
        (["--scale", "0"], "must be positive"),
    ],
)
def test_bad_input_exits_2(cli, scores, options, problem):
    result = cli("check", scores, *options)
    assert result.exit_code == 2
    assert problem in result.stderr


def test_no_input_is_overwritten(cli, scores):
    before = scores.read_text()
    for source in (scores, scores.parent):
        assert "is an input" in cli("check", source, "--language", "jp=ja", "--out", scores).stderr
    assert scores.read_text() == before
