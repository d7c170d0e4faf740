import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred import InputError
from perfpred.predictors.auto.components import COMPONENTS

HERE = Path(__file__).parent
STORED = HERE / "format-1"


@pytest.fixture
def saved(tmp_path):
    return Path(shutil.copytree(STORED / "paper", tmp_path / "saved"))


@pytest.mark.parametrize("name", ["format-1/paper", "format-1/tuned", "format-2/paper"])
def test_boosters_open_and_predict_as_they_did(name, caplog):
    expected = pd.read_csv(HERE / f"{name}.csv")
    found = perfpred.load(HERE / name).predict_queries(expected[["mix", "target"]])
    columns = ["predicted", "lower", "upper"]
    np.testing.assert_allclose(found[columns], expected[columns], atol=1e-5)
    assert list(found["basis"]) == list(expected["basis"])
    assert "fitted again" not in caplog.text


def test_auto_in_format_1_is_fitted_again_from_its_scores_and_says_so_once(caplog, tmp_path):
    queries = pd.read_csv(STORED / "auto.csv")[["mix", "target"]]
    loaded = perfpred.load(STORED / "auto")
    stored = json.loads((STORED / "auto" / "predictor.json").read_text())
    assert loaded.table.hash == stored["data"]["hash"]
    expected = perfpred.train(loaded.table, model=loaded.profile).predict_queries(queries)
    pd.testing.assert_frame_equal(loaded.predict_queries(queries), expected)
    loaded.save(tmp_path / "saved")
    pd.testing.assert_frame_equal(
        perfpred.load(tmp_path / "saved").predict_queries(queries), expected
    )
    assert caplog.text.count("fitted again") == 1


def test_format_1_may_name_a_group_of_signals_that_is_gone(tmp_path):
    saved = Path(shutil.copytree(STORED / "auto", tmp_path / "saved"))
    manifest = json.loads((saved / "predictor.json").read_text())
    manifest["params"] = {"without": ["SIB-200 level", "script"]}
    (saved / "predictor.json").write_text(json.dumps(manifest))
    assert perfpred.load(saved).predictor.params == {"without": ["script"]}


def test_the_cache_serves_its_own_method_and_no_other(simulate, tmp_path, monkeypatch, caplog):
    trained = perfpred.train(simulate("mixes", runs=8).drop(index=3), model="xlmr")
    trained.save(tmp_path / "saved")
    expected = trained.predict("en,es,ja,nv")
    with monkeypatch.context() as patch:
        for component in COMPONENTS:
            patch.setattr(component, "fit", None)
        pd.testing.assert_frame_equal(
            perfpred.load(tmp_path / "saved").predict("en,es,ja,nv"), expected
        )
    assert "fitted again" not in caplog.text
    monkeypatch.setattr("perfpred.predictors.auto.predictor.VERSION", 99)
    pd.testing.assert_frame_equal(
        perfpred.load(tmp_path / "saved").predict("en,es,ja,nv"), expected
    )
    assert "fitted again" in caplog.text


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
