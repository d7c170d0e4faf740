"""The real `dvc`, in clones with no remote and no network."""

import json
import re
import shutil

import pandas as pd
import pytest

from perfpred.predictors import load
from perfpred.scores import read_scores

pytestmark = pytest.mark.slow

STEPS = ["prepare", "features", "tune", "train", "evaluate"]


def ran(output):
    return re.findall(r"Running stage '(.*)'", output)


def test_a_team_adds_shares_changes_and_compares_a_table(clone, tmp_path):
    shutil.copy(clone.folder / "data/mixes.csv", clone.folder / "data/my scores.csv")
    clone.run("dvc", "add", "data/my scores.csv")
    clone.edit("tasks:", "tasks:\n  mine: {scores: data/my scores.csv, protocols: 'e1:2,e2:2'}")
    clone.run("dvc", "repro")
    clone.run("dvc", "remote", "add", "-d", "shared", tmp_path / "remote")
    clone.run("dvc", "push")
    clone.commit()

    other = clone.clone(tmp_path / "other")
    other.run("dvc", "pull")
    assert ran(other.run("dvc", "repro")) == []

    path, folder = other.folder / "data/my scores.csv", other.folder / "outputs/tasks/mine"
    scores, before = pd.read_csv(path), load(folder / "predictor").table.hash
    scores.assign(score=scores["score"] / 2).to_csv(path, index=False)
    repro, output = other.start("dvc", "repro"), ""
    for line in repro.stdout:
        output += line
        if "pipelines.train" in output and "Took the scores" in line:
            break
    other.kill(repro)
    assert load(folder / "predictor").table.hash == before
    assert other.runs("train mine")[0].info.status == "RUNNING"
    output += other.run("dvc", "repro")
    assert set(ran(output)) == {f"{step}@mine" for step in STEPS}
    assert load(folder / "predictor").table.hash == read_scores(path).hash

    changes = json.loads(other.run("dvc", "metrics", "diff", "--json"))
    assert {name.split("/")[2] for name in changes} == {"mine"}
    error = changes["outputs/tasks/mine/metrics.json"]["mean.e2_mae"]
    assert error["new"] == pytest.approx(error["old"] / 2, abs=1e-4)

    other.run("dvc", "exp", "run", "evaluate@mine", "-S", "evaluate.predictors=[mean]")
    assert list(json.loads((folder / "metrics.json").read_text())) == ["mean"]


@pytest.mark.parametrize("name", ["../../../outside", "a'; touch outside; echo '"])
def test_a_task_name_reaches_neither_a_path_nor_a_shell(clone, name):
    clone.edit("tasks:", f'tasks:\n  "{name}": {{scores: data/mixes.csv}}')
    output = clone.run("dvc", "repro", "--keep-going", fails=True)
    assert "Name a task with letters" in output
    assert ran(output) == ["check"]
    (clone.folder / "outputs").mkdir(exist_ok=True)
    (clone.folder / "outputs/checked").touch()
    assert "failed to reproduce" in clone.run("dvc", "repro", "-s", "prepare", fails=True)
    assert not list(clone.folder.parent.rglob("outside"))
