import json

import pandas as pd
import pytest

from perfpred.predictors import load, train
from perfpred.predictors.tuned import predictor, study


def test_clearly_better_settings_replace_the_defaults(table, quick):
    tuned = train(table, predictor="tuned", model="xlmr", params=quick).predictor
    assert tuned.settings[""]["n_estimators"] <= 20


def test_without_a_gain_it_is_the_papers_predictor(noisy):
    exact = noisy.assign(score=noisy.groupby("target")["score"].transform("first"))
    weak = {"space": {"n_estimators": [1, 2]}, "trials": 3}
    tuned = train(exact, predictor="tuned", model="xlmr", params=weak).predictor
    paper = train(exact, predictor="paper", model="xlmr").predictor
    cells = paper.table.frame
    assert tuned.predict(cells, coverage=None).equals(paper.predict(cells, coverage=None))


def test_a_table_too_small_to_search_keeps_the_defaults(noisy):
    tuned = train(noisy.head(2), predictor="tuned", params={"protocol": "mixes"}).predictor
    assert tuned.settings[""]["max_depth"] == 10


def test_each_task_has_one_study_and_loading_needs_none(noisy, quick, tmp_path, monkeypatch):
    studied, run_study = [], study.run_study

    def spy(table, *args, **options):
        studied.append(set(table.frame["task"]))
        return run_study(table, *args, **options)

    monkeypatch.setattr(predictor, "run_study", spy)
    scores = pd.concat([noisy.assign(task="a"), noisy.assign(task="b", score=noisy["score"] / 2)])
    params = quick | {"storage": f"sqlite:///{tmp_path}/secret.db"}
    trained = train(scores, predictor="tuned", model="xlmr", params=params)
    trained.save(tmp_path / "saved")
    assert studied == [{"a"}, {"b"}]
    assert "secret" not in json.dumps(trained.predictor.params)
    assert trained.importances()["importance"].sum() == pytest.approx(1)

    monkeypatch.delattr(predictor, "run_study")
    loaded = load(tmp_path / "saved")
    assert loaded.predictor.settings == trained.predictor.settings
    pd.testing.assert_frame_equal(loaded.predict("yo,sw"), trained.predict("yo,sw"))
