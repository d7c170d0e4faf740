from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perfpred
from perfpred.features import load_profile
from perfpred.features.measure import Measure
from perfpred.predictors.auto.components import COMPONENTS
from perfpred.predictors.auto.components.transfer import Transfer
from perfpred.predictors.basis import Kind


def results(scores, protocols, **options):
    evaluation = perfpred.evaluate(
        scores, predictors="auto,additive", protocols=protocols, **options
    )
    return evaluation.results.set_index(["protocol", "predictor"])


def test_new_mixes_beat_the_baseline_with_intervals_that_hold(simulate):
    found = results(simulate("mixes", runs=60), "mixes:3", model="xlmr").loc["mixes:3"]
    assert found.loc["auto", "mae"] < 0.5 * found.loc["additive", "mae"]
    assert 0.82 < found.loc["auto", "coverage"] < 0.98


def test_the_bundled_pivots_keep_their_accuracy_and_coverage():
    found = results("sib200/xlmr-pivots", "e1:3,e2:3")
    for protocol, share in {"e1:3": 0.8, "e2:3": 0.35}.items():
        auto, additive = found.loc[protocol, "auto"], found.loc[protocol, "additive"]
        assert auto["mae"] < share * additive["mae"]
        assert 0.85 < auto["coverage"] < 0.95


def test_pure_noise_does_not_lose_to_the_mean(simulate):
    scores = simulate("mixes", runs=20)
    scores["score"] = np.random.default_rng(0).normal(0.5, 0.05, len(scores))
    found = results(scores, "e1:3,mixes:3,e2:3").xs("auto", level="predictor")
    # Nine known languages cannot overrule the prior, which expects smaller ones to score less.
    assert (found["mae"] < [1.1, 1.1, 1.3] * found["baseline_mae"]).all()


def test_one_score_of_a_language_moves_it_and_narrows_its_interval(simulate):
    scores = simulate("pivots")
    one = pd.DataFrame({"pivot": ["en"], "target": ["ja"], "score": [0.45]})
    unseen = perfpred.train(scores, model="xlmr").predict("ja", mix="de").iloc[0]
    seen = perfpred.train(pd.concat([scores, one]), model="xlmr").predict("ja", mix="de").iloc[0]
    assert unseen["basis"].startswith("new language")
    assert seen["basis"] == "few scores"
    assert unseen["predicted"] - seen["predicted"] > 0.05
    assert seen["upper"] - seen["lower"] < unseen["upper"] - unseen["lower"]


def test_another_task_tells_a_languages_level(simulate):
    scores = simulate("models", runs=6)
    odd = dict(
        zip(scores["target"].unique(), np.random.default_rng(0).uniform(-0.4, 0, 14), strict=True)
    )
    scores["score"] += scores["target"].map(odd | {"fr": -0.45})
    task = scores[scores["target"] != "fr"].assign(task="a")
    truth = scores.loc[scores["target"] == "fr", "score"].mean()

    def error(table):
        return abs(perfpred.train(table).predict("fr", task="a")["predicted"].mean() - truth)

    assert error(pd.concat([task, scores.assign(task="b")])) < error(task) / 2


def test_no_prediction_depends_on_the_files_name(simulate, tmp_path):
    def answers(name):
        simulate("models", runs=3).to_csv(tmp_path / name, index=False)
        return perfpred.train(tmp_path / name, model="xlmr").predict("yo,ja")

    pd.testing.assert_frame_equal(answers("a.csv"), answers("a_sib200.csv"))


def test_fitting_leaves_nothing_to_learn_and_a_fold_learns_only_what_it_asks(simulate, monkeypatch):
    table = perfpred.read_scores(simulate("pivots").drop(index=1))
    fitted = perfpred.train(table, model="xlmr")
    narrow = perfpred.train(table, model="xlmr", queries=table.frame.assign(target="jpn_Jpan"))
    assert [kind for _, kind in narrow.predictor.calibrations] == [Kind.NEW_LANGUAGE]
    expected = [narrow.predict("en,de,ja,nv", mix=mix) for mix in ("en", "fi")]
    for component in COMPONENTS:
        monkeypatch.setattr(component, "fit", None)
    for mix, answers in zip(("en", "fi"), expected, strict=True):
        pd.testing.assert_frame_equal(fitted.predict("en,de,ja,nv", mix=mix), answers)


def test_hyperpriors_are_checked_used_and_saved(simulate, tmp_path):
    scores = simulate("pivots")
    with pytest.raises(perfpred.InputError, match="tuning_steps"):
        perfpred.train(scores, params={"tuning_step": 0})
    untuned = perfpred.train(scores, params={"tuning_steps": 0})
    untuned.save(tmp_path / "saved")
    assert perfpred.load(tmp_path / "saved").predictor.hyperpriors.tuning_steps == 0
    assert not untuned.predict("ja").equals(perfpred.train(scores).predict("ja"))


def test_another_predictor_explains_through_one_auto(simulate, monkeypatch):
    auto, mean = (perfpred.train(simulate("pivots"), predictor=name) for name in ("auto", "mean"))
    pd.testing.assert_frame_equal(mean.explain("ja"), auto.explain("ja"))
    monkeypatch.setattr(Transfer, "fit", None)
    keys = ["eng_Latn", "jpn_Jpan"]
    pd.testing.assert_frame_equal(mean.covariance(keys), auto.covariance(keys))


def test_quick_leave_one_out_never_sees_the_cell(simulate):
    scores = simulate("models", runs=40)
    changed = scores.copy()
    changed.loc[100, "score"] = 0.1
    before, after = (
        perfpred.evaluate(table, predictors="auto", protocols="e1:all").predictions.query(
            "predictor == 'auto'"
        )
        for table in (scores, changed)
    )
    cell = before["score"] != after["score"]
    columns = ["predicted", "lower", "upper"]
    assert cell.sum() == 1
    np.testing.assert_allclose(before.loc[cell, columns], after.loc[cell, columns], atol=1e-9)
    assert (before["predicted"] - before["score"]).abs().mean() < 0.006


def test_relatives_drive_a_new_language():
    drivers = perfpred.train("sib200/xlmr-pivots").explain("Breton")
    assert list(drivers) == ["target", "level", "weight", "prior"]
    assert drivers["weight"].sum() == pytest.approx(1, abs=0.1)
    assert {"cym_Latn", "gle_Latn", "gla_Latn"} & set(drivers["target"][:3])


def test_lower_is_better_and_unbounded_scores(simulate):
    scores = simulate("mixes")
    scores["perplexity"] = np.exp(8 - 6 * scores.pop("score"))
    answers = perfpred.train(scores).predict("en,sw", mix="en:3000,de:3000", threshold=45)
    assert list(answers["verdict"]) == ["likely", "unlikely"]


@settings(max_examples=25)
@given(
    kind=st.sampled_from(["pivots", "mixes", "models"]),
    cells=st.integers(1, 40),
    levels=st.sampled_from([None, [0.5], [0.0, 1.0]]),
    seed=st.integers(0, 1000),
)
def test_any_tiny_or_ragged_table_gives_finite_ordered_answers(simulate, kind, cells, levels, seed):
    scores = simulate(kind, runs=5).sample(cells, random_state=seed)
    if levels:
        scores["score"] = np.resize(levels, cells)
    trained = perfpred.train(scores, model="xlmr")
    queries = simulate(kind, runs=5).drop(columns="score")
    if kind == "models" or len(trained.table.mixes) == 1:
        queries = queries[queries.iloc[:, 0].isin(scores.iloc[:, 0])]
    answers = trained.predict_queries(queries)
    bounds = [0 * answers.lower, answers.lower, answers.predicted, answers.upper]
    assert (np.diff([*bounds, 0 * answers.upper + 1], axis=0) >= 0).all()


def test_intervals_hold_where_most_languages_have_one_score():
    scores = perfpred.read_scores("sib200/xlmr-pivots").to_frame()
    full = scores["target"].isin(scores["target"].unique()[::7])
    known = full | (scores["mix"] == "eng_Latn")
    answers = perfpred.train(scores[known]).predict_queries(scores.loc[~known, ["mix", "target"]])
    inside = scores.loc[~known, "score"].to_numpy().clip(answers["lower"], answers["upper"])
    assert answers["basis"].str.startswith("few scores").all()
    assert np.mean(inside == scores.loc[~known, "score"].to_numpy()) > 0.8


def test_intervals_hold_for_a_language_that_is_new_to_every_task():
    found = results(["sib200/xlmr-pivots", "sib200/mbert-pivots"], "e2:5")
    assert found.loc[("e2:5", "auto"), "coverage"] > 0.85


def test_intervals_hold_for_languages_with_no_text_in_the_profile():
    table, xlmr = perfpred.read_scores("sib200/xlmr-pivots"), load_profile("xlmr")
    hidden = [key for key in table.targets[::3] if key not in table.pivots]
    measures = dict(xlmr.measures)
    for name in measures.keys() - {"data_size", "well_rep"}:
        kept = [key for key in measures[name].languages if key not in hidden]
        measures[name] = Measure(
            tuple(kept), measures[name].at(*[kept] * measures[name].values.ndim)
        )
    test = table.frame["target"].isin(hidden).to_numpy()
    found = results(
        table.take(~test), None, test=table.take(test), model=replace(xlmr, measures=measures)
    )
    assert 0.8 < found.loc[("test", "auto"), "coverage"] < 0.97
