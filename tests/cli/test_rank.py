import json
import os
import subprocess
import sys

import pytest

from perfpred.ranking import VIEWS


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("model,en,sw,yo\nb@1,40,30,20\na@1,40,50,60\nb@2,45,55,25\na@2,50,60,70\n")
    return path


def test_json_lists_the_best_first(cli, scores):
    result = json.loads(cli("rank", scores, "--at", "1", "--json").stdout)
    assert [row["model"] for row in result["ranking"]] == ["a@1", "b@1"]
    assert result["ranking"][0]["average_rank"] == pytest.approx(3.5 / 3)


def test_ordinal_ties_go_to_the_first_row_of_the_file(cli, scores):
    result = json.loads(cli("rank", scores, "--at", "1", "--ties", "ordinal", "--json").stdout)
    assert result["ranking"][0]["average_rank"] == pytest.approx(4 / 3)


@pytest.mark.parametrize("by", VIEWS)
def test_each_table_is_printed_and_written(cli, scores, tmp_path, by):
    result = cli("rank", scores, "--by", by, "--choices", 4, "--out", tmp_path / "table.md")
    assert "not significant" in result.stdout
    assert "model" in (tmp_path / "table.md").read_text()


def test_without_arguments_the_bundled_results_are_ranked(cli):
    output = cli("rank").stdout
    assert "lower is better" in output
    assert "distilbert/distilgpt2" in output


def test_plots_are_drawn(cli, scores, tmp_path):
    cli("rank", scores, "--checkpoints", "together", "--plots", tmp_path / "plots")
    names = {path.stem for path in (tmp_path / "plots").iterdir()}
    assert names == {"critical-difference", "heat-map", "rank-over-training"}


def test_the_input_is_not_overwritten(cli, scores):
    before = scores.read_text()
    assert cli("rank", scores, "--out", scores).exit_code == 2
    assert cli("rank", scores.parent, "--out", scores).exit_code == 2
    assert scores.read_text() == before


@pytest.mark.parametrize("options", [["--choices", "four"], ["--choices", "1"], ["--group", "x"]])
def test_a_bad_option_is_refused(cli, scores, options):
    assert cli("rank", scores, *options).exit_code == 2


def test_names_survive_a_windows_pipe_and_the_direction_is_stated(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("model,en,de\n通义,70,60\nb,50,40\n", encoding="utf-8")
    command = [sys.executable, "-c", "from perfpred.cli.main import main; main()", "rank", path]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(command, env=windows, capture_output=True, check=True)
    assert "通义" in result.stdout.decode()
    assert b"higher scores win" in result.stderr
