import json

import pandas as pd
import pytest

from perfpred import InputError, next_runs
from perfpred.scores import parse_mix
from perfpred.scores.mixes import split_mix

ASKED = {"budget": 600, "mix": "en:1000"}


def test_runs_are_new_keep_to_the_limits_and_settle_the_plan(scores_with):
    scores = scores_with().head(20)
    found = next_runs(scores, "sw,te", runs=4, costs="te:2", caps="sw:200", **ASKED)
    mixes = [parse_mix(mix) for mix in found.runs["mix"]]
    assert len(set(mixes) - set(scores["mix"].map(parse_mix))) == 4
    for sizes, cost in zip(map(split_mix, mixes), found.runs["cost"], strict=True):
        assert sizes.get("swa_Latn", 0) <= 200 and sizes["eng_Latn"] >= 1000
        assert cost == sum(sizes.values()) + sizes.get("tel_Telu", 0) - 1000 <= 600
    assert found.runs["uncertainty"].is_monotonic_decreasing and found.after < found.before


def test_one_run_is_enough_and_the_targets_are_tried(cli, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("mix,target,score\nen:500,en,0.9\nen:500,sw,0.6\nen:500,yo,0.3\n")
    asked = ["next", path, "--runs", 3, "--targets", "sw,yo", "--budget", 300, "--mix", "en:500"]
    runs = json.loads(cli(*asked, "--json").stdout)["runs"]
    assert len(runs) == 3
    assert all(any(f"{target}:" in run["mix"] for run in runs) for target in ("sw", "yo"))
    assert runs[0]["mix"] in cli(*asked).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--runs", 2, "--targets", "sw"], "--budget"),
        (["--runs", 2, "-k", 2], "takes none of"),
        (["--mix", "en:5"], "needs --runs"),
        (["--runs", 2, "--targets", "sw", "--budget", 0, "--mix", "en:5"], "no mix"),
        (["--runs", 2, "--targets", "sw", "--budget", 0, "--mix", "en:9"], "no mix"),
    ],
)
def test_options_that_do_not_fit_are_refused(cli, tmp_path, options, message):
    path = tmp_path / "scores.csv"
    path.write_text("mix,target,score\nen:5,en,0.9\nen:5,sw,0.6\n")
    result = cli("next", path, *options)
    assert result.exit_code == 2 and message in result.stderr


def test_scores_without_amounts_are_refused():
    with pytest.raises(InputError, match="amounts"):
        next_runs("sib200/xlmr-pivots", "sw", budget=100)


def test_collect_takes_the_runs(cli, tmp_path, monkeypatch):
    def stop(*_, mixes, **__):
        raise InputError(f"Asked for {'|'.join(mixes)}")

    monkeypatch.setattr("perfpred.cli.collect.collect_scores", stop)
    path, out = tmp_path / "runs.json", tmp_path / "out.csv"
    path.write_text('{"runs": [{"mix": "en:5,sw:1"}, {"mix": "sw:6"}]}')
    assert "for en:5,sw:1|sw:6" in cli("collect", "any", "--runs", path, "--out", out).stderr
    path.write_text('{"add": {}}')
    assert "lists no runs" in cli("collect", "any", "--runs", path, "--out", out).stderr


def test_a_task_without_amounts_is_refused(scores_with):
    scores = scores_with().head(5)
    both = pd.concat([scores.assign(task="a"), scores.assign(task="b", mix="en:0")])
    with pytest.raises(InputError, match="amounts"):
        next_runs(both, "sw", budget=100, task="b")
