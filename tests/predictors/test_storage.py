import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred import InputError

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def saved(tmp_path):
    return Path(shutil.copytree(STORED / "paper", tmp_path / "saved"))


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_format_1_opens_and_predicts_as_it_did(name):
    expected = pd.read_csv(STORED / f"{name}.csv")
    found = perfpred.load(STORED / name).predict_queries(expected[["mix", "target"]])
    columns = ["predicted", "lower", "upper"]
    np.testing.assert_allclose(found[columns], expected[columns], atol=1e-5)
    assert list(found["basis"]) == list(expected["basis"])


@pytest.mark.parametrize("name", ["predictor.json", "state.json", "arrays.npz", "boosters/0.ubj"])
def test_a_damaged_file_is_refused(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        perfpred.load(saved)


def test_a_newer_format_is_refused(saved):
    (saved / "predictor.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade perfpred"):
        perfpred.load(saved)


def test_saving_again_keeps_the_users_files_and_drops_the_old_predictors(saved, simulate):
    (saved / "notes.txt").write_text("mine")
    perfpred.train(simulate("pivots"), predictor="mean").save(saved)
    assert (saved / "notes.txt").read_text() == "mine"
    assert not list(saved.rglob("*.ubj"))
    assert perfpred.load(saved).predictor.name == "mean"
