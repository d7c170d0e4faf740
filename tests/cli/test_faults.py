"""`train` leaves the earlier predictor whole when it is killed or the disk fills."""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest

import perfpred

pytestmark = pytest.mark.slow
TRAIN = [Path(sys.executable).with_name("perfpred"), "train", "sib200/xlmr-pivots", "--out"]


@pytest.fixture
def saved(tmp_path):
    perfpred.train("sib200/xlmr-pivots", predictor="mean").save(tmp_path / "saved")
    return tmp_path / "saved"


def test_killed_while_writing(saved):
    moments = random.Random(0)
    for _ in range(3):
        before = set(saved.parent.iterdir())
        with subprocess.Popen([*TRAIN, saved]) as process:
            while process.poll() is None and set(saved.parent.iterdir()) == before:
                time.sleep(0.001)
            time.sleep(moments.uniform(0, 0.01))
            process.kill()
        assert len(perfpred.load(saved).predict("sw")) == 1
    subprocess.run([*TRAIN, saved], check=True)
    assert perfpred.load(saved).predictor.name == "auto"


def test_a_full_disk(saved):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    done = subprocess.run([*TRAIN, saved], preexec_fn=little_room, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert perfpred.load(saved).predictor.name == "mean"
    assert list(saved.parent.iterdir()) == [saved]
