"""Whether `next` picks languages or cells, and the harness's names for them."""

import json
import shlex

import numpy as np
import pytest

LANGUAGES = ["de", "hi", "sw", "th"]
AWKWARD = "it's $(a) quiz"


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    rng = np.random.default_rng(0)
    for model in range(6):
        tasks = [f"{task}_{code}" for task in ("xnli", AWKWARD) for code in LANGUAGES]
        tasks = tasks if model else tasks[:2]
        scores = {task: {"acc": 0.3 + model / 20 + rng.uniform(0, 0.2)} for task in tasks}
        document = {"results": scores, "config": {"model_args": f"pretrained=m{model}"}}
        (tmp_path / "results" / f"{model}.json").write_text(json.dumps(document))


def advice(cli, *args):
    result = cli("next", *args, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_several_tasks_give_cells_under_the_harnesss_names(cli):
    found = advice(cli, "results", "-k", 5)
    assert len(found["cells"]) == 5
    assert found["harness_tasks"] == [f"{task}_{code}" for task, code in found["cells"]]
    pasted = shlex.split(cli("next", "results", "-k", 5).stdout.splitlines()[-1])
    assert pasted == [",".join(found["harness_tasks"])]
    assert AWKWARD in pasted[0]

    cli("train", "results", "--predictor", "mean", "--out", "saved")
    assert advice(cli, "saved", "-k", 5) == found


def test_costs_keep_a_dear_task_out_of_the_budget(cli):
    found = advice(cli, "results", "--task-costs", "xnli:9", "--budget", 3)
    assert {task for task, _ in found["cells"]} == {AWKWARD}
    assert found["cost"] <= 3


def test_one_task_gives_languages_unless_the_model_is_partly_run(cli):
    found = advice(cli, "results", "--task", "xnli", "-k", 2)
    assert "cells" not in found
    assert found["harness_tasks"] == [f"xnli_{code}" for code in found["languages"]]
    partly = ["results", "--task", "xnli", "--model", "m0"]
    assert sorted(advice(cli, *partly)["languages"]) == ["sw", "th"]
    assert advice(cli, *partly, "--targets", "yo", "-k", 1)["languages"] == ["yo"]


def test_a_pick_that_the_harness_never_ran_is_noted(cli):
    found = advice(cli, "results", "--task", "xnli", "--candidates", "de,yo", "--targets", "de,yo")
    assert found["harness_tasks"] == ["xnli_de"]
    assert "xnli in yor_Latn" in found["notes"][-1]
