"""`perfpred collect`, and what it leaves behind when killed or out of space."""

import json
import signal
import subprocess
import sys

import pandas as pd
import pytest

from perfpred.collect import save_scores

KILL_IN_THIRD_RUN = """
import os, signal
from perfpred.collect import LinearHead
fit, calls = LinearHead.fit, []
def fatal(*args):
    calls.append(args)
    return fit(*args) if len(calls) < 3 else os.kill(os.getpid(), signal.SIGKILL)
LinearHead.fit = fatal
"""


def in_own_process(setup, *args):
    code = f"{setup}\nfrom perfpred.cli.main import main\nmain()"
    command = [sys.executable, "-c", code, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "scores.csv"


@pytest.fixture
def collect(encoder, task, out):
    return ["collect", encoder, "--task", task, "--out", out]


def test_without_torch_it_says_how_to_install_it(out):
    hide = "import sys; sys.modules.update(torch=None, transformers=None)"
    result = in_own_process(hide, "collect", "any", "--pivots", "en", "--out", out)
    assert result.returncode == 2
    assert "pip install '.[collect]'" in result.stderr


@pytest.mark.torch
def test_it_writes_the_long_form_and_a_record(cli, collect, out):
    result = cli(
        *collect, "--mix", "en:30,de:5", "--targets", "de", "--seeds", "1,2", "--penalty", 0.01
    )
    assert "method: head" in result.stdout
    assert "Loading" not in result.stderr
    assert out.read_text().splitlines() == [
        "model,task,mix,seed,target,score",
        'tiny,topics,"de:5,en:30",1,de,1.0',
        'tiny,topics,"de:5,en:30",2,de,1.0',
    ]
    record = json.loads(out.with_suffix(".json").read_text())
    assert record["method"] == {"name": "head", "penalty": 0.01, "centre": True}


@pytest.mark.torch
def test_it_fine_tunes(cli, collect):
    result = cli(*collect, "--pivots", "en", "--method", "finetune", "--epochs", 1, "--json")
    assert json.loads(result.stdout)["record"]["method"]["name"] == "finetune"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--epochs", 3], "--epochs does not apply to --method head"),
        (["--mix", "en:5", "--mixes", 3], "not both"),
        (["--penalty", 0], "above 0"),
        (["--seeds", "x"], "not a valid integer"),
        (["--out", "scores.txt"], "must end in .csv"),
        (["--out", "en/test.csv"], "is an input"),
        (["--out", "notes.csv"], "is not a record"),
    ],
)
def test_it_refuses_before_any_work(options, message, cli, task, monkeypatch):
    monkeypatch.chdir(task)
    (task / "notes.json").write_text("{}")
    result = cli("collect", "any", "--task", task, "--out", "scores.csv", *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_compressed_table_has_the_same_bytes_each_time(tmp_path):
    scores = pd.DataFrame({"target": ["sw"], "score": [0.5]})
    scores.attrs["record"] = {}
    for name in ("a.csv.gz", "b.csv.gz"):
        save_scores(scores, tmp_path / name)
    assert (tmp_path / "a.csv.gz").read_bytes() == (tmp_path / "b.csv.gz").read_bytes()
    assert pd.read_csv(tmp_path / "a.csv.gz").equals(scores)


@pytest.mark.torch
def test_a_killed_collection_resumes(cli, collect, out, encoded, fits, monkeypatch, tmp_path):
    args = [*collect, "--pivots", "en,de,sw", "--mixes", 6]
    assert in_own_process(KILL_IN_THIRD_RUN, *args).returncode == -signal.SIGKILL
    assert not out.exists()
    cli(*args)
    assert (len(encoded), len(fits)) == (0, 4)
    resumed = out.read_bytes()
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path / "empty"))
    cli(*args)
    assert out.read_bytes() == resumed


@pytest.mark.torch
@pytest.mark.parametrize("room", [2000, 8000], ids=["for the cache", "for the table"])
def test_a_full_disk_leaves_earlier_results_whole(room, cli, collect, out):
    resource = pytest.importorskip("resource")
    cli(*collect, "--pivots", "en", "--targets", "en")
    before = {path: path.read_bytes() for path in out.parent.iterdir()}
    args = [*collect, "--pivots", "en,de", "--mixes", 20, "--name", "x" * 200]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        result = cli(*args)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.exit_code == 2
    assert "File too large" in result.stderr
    assert {path: path.read_bytes() for path in out.parent.iterdir()} == before
    assert cli(*args).exit_code == 0
    assert len(pd.read_csv(out)) == 60
