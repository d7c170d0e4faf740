"""Prediction across the tasks and models of one table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perfpred
from perfpred.errors import InputError
from perfpred.planning import next_cells
from perfpred.protocols import split
from perfpred.ranking import rank
from perfpred.scores import CELL

LARGE = ["en", "ru", "zh", "de", "ja", "es", "fr"]
SMALL = ["tr", "vi", "hi", "bn", "ta", "ur", "ne", "my", "sw", "am", "ha", "yo", "zu", "wo"]
TASKS = {"read": (1.0, 0.3), "reason": (1.3, -0.8), "wer": (-1.0, -0.5)}
"""Each task's slope on a model's skill in a language, and its intercept, on the logit scale."""


@pytest.fixture(scope="module")
def scores():
    """Every task follows one skill per model and language, which is partly the model's own."""
    rng, ease = np.random.default_rng(0), np.r_[np.full(7, 0.8), np.linspace(0.4, -1.2, 14)]
    ease = ease + rng.normal(0, 0.2, len(ease))
    rows = []
    for number, strength in enumerate(np.linspace(-1, 1, 14)):
        skill = strength + ease + rng.normal(0, 0.4, len(ease)) * np.repeat([0.3, 1], [7, 14])
        for task, (slope, intercept) in TASKS.items():
            values = 1 / (1 + np.exp(-intercept - slope * skill - rng.normal(0, 0.05, len(ease))))
            metric = "wer" if slope < 0 else "accuracy"
            cells = {"model": f"m{number:02}", "task": task, "target": LARGE + SMALL}
            rows.append(pd.DataFrame({**cells, "metric": metric, "score": values}))
    return pd.concat(rows, ignore_index=True)


def hide(scores, query):
    """The predictions for the rows that match, from the others, with each one's `error`."""
    hidden = scores.query(query, local_dict={"SMALL": SMALL})
    trained = perfpred.predictors.open_predictor(scores.drop(hidden.index))
    found = trained.predict_queries(hidden[["model", "task", "target"]])
    truth = hidden["score"].to_numpy()
    inside = (found["lower"] <= truth) & (truth <= found["upper"])
    return found.assign(error=(found["predicted"] - truth).abs(), inside=inside)


@pytest.mark.parametrize("task", ["reason", "wer"])
def test_a_task_that_a_model_never_ran(scores, task):
    found = hide(scores, f"model == 'm12' and task == '{task}'")
    assert found["basis"].str.startswith("new task").all()
    assert found["error"].mean() < 0.025
    assert found["inside"].mean() > 0.75
    assert (found["upper"] - found["lower"]).mean() < 0.2


def test_a_new_task_is_less_sure_from_fewer_scores(scores):
    whole = hide(scores, "model == 'm06' and task == 'reason'")
    little = hide(scores, "model == 'm06' and (task != 'read' or target != 'en')")
    little = little[little["task"] == "reason"]
    widths = [(found["upper"] - found["lower"]).mean() for found in (whole, little)]
    assert widths[1] > 2 * widths[0]
    assert little["inside"].mean() > 0.75


def test_a_language_that_only_other_tasks_have(scores):
    query = "task == 'reason' and target in ['bn', 'sw']"
    found, alone = hide(scores, query), hide(scores[scores["task"] == "reason"], query)
    assert found["basis"].str.startswith("new language; scored in other tasks").all()
    assert found["error"].mean() < alone["error"].mean() / 2
    assert found["inside"].mean() > 0.75


def test_a_new_task_in_a_language_that_it_lacks(scores):
    found = hide(scores, "task == 'reason' and (model in ['m01', 'm12'] or target == 'bn')")
    both = found[found["basis"].str.contains("scored in other tasks.*new task")]
    assert list(both["model"]) == ["m01", "m12"]
    assert both["predicted"].iloc[1] > both["predicted"].iloc[0] + 0.25


@pytest.mark.parametrize("task", ["read", "wer"])
def test_a_lone_model_is_guided_by_its_other_tasks(scores, task):
    query, errors = f"task == '{task}' and target in @SMALL", []
    for _, own in scores[scores["model"].isin(["m03", "m06", "m09"])].groupby("model"):
        found, alone = hide(own, query), hide(own[own["task"] == task], query)
        assert found["basis"].str.contains("guided by other tasks").all()
        errors.append([found["error"].mean(), alone["error"].mean()])
    guided, unguided = np.mean(errors, axis=0)
    assert guided < 0.9 * unguided


@pytest.mark.parametrize("models", [["m03", "m09"], ["m03", "m06", "m09"]])
def test_a_task_begun_beside_few_models_is_not_sure_of_small_languages(scores, models):
    few = scores[scores["model"].isin(models) & (scores["task"] == "read")]
    found = hide(few, "model != 'm09' and target in @SMALL")
    assert found["basis"].str.contains("^begun task.*100% from the prior").all()
    assert found["inside"].mean() >= 0.75
    assert (found["upper"] - found["lower"]).mean() < 0.8


def test_many_models_take_a_begun_task_over_from_the_prior(scores):
    found = hide(scores, "model == 'm06' and task == 'read' and target in @SMALL")
    assert found["basis"].str.startswith("begun task").all()
    assert not found["basis"].str.contains("prior").any()
    assert found["error"].mean() < 0.04


def test_a_task_that_two_models_ran_says_nothing_of_a_third(scores):
    found = hide(scores, "task == 'read' and model > 'm01'")
    assert (found["lower"].max(), found["upper"].min()) == (0, 1)


def test_a_saved_predictor_answers_the_same_whatever_else_is_asked(scores, tmp_path):
    two = scores.query("task != 'wer' and model < 'm06' and target not in ['ne', 'my', 'zu', 'wo']")
    hidden = two.query("task == 'reason' and (model == 'm03' or target in ['bn', 'sw'])")
    trained, asked = perfpred.train(two.drop(hidden.index)), hidden[["model", "task", "target"]]
    trained.save(tmp_path / "saved")
    some = perfpred.load(tmp_path / "saved").predict_queries(asked[asked["target"] != "sw"])
    every = trained.predict_queries(asked).query("target != 'sw'")
    pd.testing.assert_frame_equal(*(f.reset_index(drop=True) for f in (some, every)))


def test_rank_fills_in_a_whole_task(scores):
    two = scores[scores["task"] != "wer"]
    ranking = rank(two.query("model != 'm13' or task != 'reason'"), fill=True).overall
    assert ranking.set_index("model").loc["m13", "predicted"] == len(LARGE + SMALL)
    assert "m13" in list(ranking["model"][:2])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), share=st.floats(0.02, 1), folds=st.integers(2, 6))
@pytest.mark.parametrize(("protocol", "unit"), [("task", "model"), ("task-language", "target")])
def test_protocols_hold_out_whole_pairs_that_have_another_task(
    table, protocol, unit, seed, share, folds
):
    part = table.take(np.random.default_rng(seed).random(len(table)) < share)
    found = split(part, f"{protocol}:{folds}", seed=seed).folds
    assert len({row for fold in found for row in fold.test}) == sum(len(f.test) for f in found)
    for fold in found:
        train, test = part.frame[fold.train(len(part))], part.frame.iloc[fold.test]
        assert train.merge(test[[unit, "task"]].drop_duplicates()).empty
        assert test[unit].isin(train[unit]).all()


@pytest.fixture(scope="module")
def table(scores):
    return perfpred.read_scores(scores)


def test_task_begun_keeps_the_largest_languages_and_the_other_tasks(table):
    own = table.take((table.frame["model"] == "m00").to_numpy())
    held = [own.frame.iloc[fold.test][CELL] for fold in split(own, "task-begun").folds]
    assert [cells["task"].unique().tolist() for cells in held] == [[task] for task in TASKS]
    assert all(set(cells["target"].map(own.labels)) == set(SMALL) for cells in held)


def test_next_cells_weighs_costs_and_keeps_to_the_budget(table):
    advice = next_cells(table, k=6, task_costs="reason:50", costs={"en": 3}, budget=5)
    assert advice.cost == 5
    assert "reason" not in set(advice.steps["task"])
    assert advice.steps["uncertainty"].is_monotonic_decreasing
    assert (advice.tasks["after"] < advice.tasks["before"] / 1.5).all()


def test_next_cells_takes_a_models_scores_as_known(scores):
    partly = scores.query("model != 'm06' or (task == 'read' and target != 'yo')")
    advice = next_cells(partly, "yo", k=1, model="m06")
    assert [language for _, language in advice.cells] == ["yo"]
    assert advice.before < next_cells(partly, "yo", k=1).before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task_costs": "read:0"}, "above 0"),
        ({"tasks": "raed"}, "read"),
        ({"targets": "fi"}, "No model has a score in fi"),
        ({"k": 0}, "at least one"),
    ],
)
def test_next_cells_refuses(table, options, message):
    with pytest.raises(InputError, match=message):
        next_cells(table, **options)


def test_a_sparse_table_is_estimated_by_its_effects(monkeypatch):
    monkeypatch.setattr("perfpred.scores.matrix.SPARSE_CELLS", 1000)
    monkeypatch.setattr("perfpred.scores.matrix.SPARSE_SHARE", 0.5)
    rng, languages = np.random.default_rng(0), np.array(LARGE + SMALL)
    model, target = np.arange(300).repeat(4), rng.random((300, 21)).argsort()[:, :4].ravel()
    score = rng.uniform(0.2, 0.5, 300)[model] + rng.uniform(0, 0.3, 21)[target]
    cells = {"model": [f"m{number}" for number in model], "task": "t", "target": languages[target]}
    scores = pd.DataFrame({**cells, "score": score + rng.normal(0, 0.02, len(score))})
    found = hide(scores, "index % 8 == 0")
    assert found["error"].mean() < 0.025
    assert 0.8 < found["inside"].mean() < 0.98


def test_a_model_is_judged_by_its_own_profile(scores):
    two = scores.query("task == 'read' and model < 'm02' and target != 'yo'")
    trained = perfpred.predictors.open_predictor(two.replace({"m00": "xlmr", "m01": "mbert"}))
    basis = trained.predict("yo").set_index("model")["basis"]
    assert basis.str.contains("outside pre-training").to_dict() == {"mbert": False, "xlmr": True}


def test_guides_do_not_settle_a_direction_that_is_not_known(scores):
    inside = []
    for _, own in scores[scores["model"].isin(["m03", "m06", "m09"])].groupby("model"):
        own = own.assign(metric=own["metric"].mask(own["task"] == "reason", "house metric"))
        found = hide(own, "task == 'reason' and target in @SMALL")
        known = own.query("task == 'reason' and target in @LARGE")["score"].mean()
        assert found["lower"].mean() < known - 0.2 < known + 0.2 < found["upper"].mean()
        inside.append(found["inside"].mean())
    assert np.mean(inside) > 0.75


def test_a_run_that_scores_nothing_is_not_lifted_to_chance():
    trained = perfpred.predictors.open_predictor(pd.DataFrame({"target": LARGE, "score": 0.0}))
    found = trained.predict("sw,yo")
    assert (found["lower"] == 0).all()
    assert found["predicted"].max() < 0.005
