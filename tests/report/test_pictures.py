from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from perfpred.evaluation import evaluate
from perfpred.features import load_profile
from perfpred.report import pictures, plot_data
from perfpred.scores import read_scores
from perfpred.scores.matrix import ScoreMatrices


@pytest.fixture(scope="module")
def evaluation(pivots):
    protocols = ["e2:3", "language-known:2", "language-known:0"]
    return evaluate(pivots, model="xlmr", predictors="additive", protocols=protocols)


def with_intervals(evaluation, spread):
    """The evaluation, with normal errors of 0.01 and intervals that claim `spread`."""
    rows = evaluation.rows
    predicted = rows["score"] + np.random.default_rng(0).normal(0, 0.01, len(rows))
    bounds = {"lower": predicted - 1.645 * spread, "upper": predicted + 1.645 * spread}
    return replace(evaluation, rows=rows.assign(predicted=predicted, spread=spread, **bounds))


def grid(scores, order="family", **options):
    return plot_data.score_grid(
        ScoreMatrices(read_scores(scores, **options))[0], load_profile("xlmr"), order
    )


def test_a_full_evaluation_has_every_picture(evaluation):
    settings = dict(matplotlib.rcParams.copy())
    shares = pd.DataFrame({"group": ["a", "b", "a"], "importance": [0.5, 0.2, 0.3]})
    drawn = pictures(with_intervals(evaluation, 0.01), importances=shares)
    assert set(drawn) == {
        "scores-by-family",
        "scores-by-size",
        "errors-by-language",
        "error-by-known-scores",
        "calibration",
        "importances",
        "pretraining-sizes",
        "type-counts",
    }
    assert [bar.get_width() for bar in drawn["importances"].axes[0].patches] == [0.2, 0.8]
    for figure in drawn.values():
        figure.draw_without_rendering()
    assert dict(matplotlib.rcParams.copy()) == settings


def test_pictures_without_data_are_left_out(pivots):
    drawn = pictures(evaluate(pivots, predictors="mean", protocols="e1:2"))
    assert set(drawn) == {"scores-by-family", "scores-by-size"}


def test_bad_pivots_and_targets_are_named(evaluation):
    caption = pictures(evaluation)["scores-by-family"].get_supxlabel()
    assert "Bad pivots, worst first: ru." in caption
    assert "Bad targets, worst first: th." in caption


def test_where_lower_is_better_the_high_scores_are_bad(pivots):
    errors = pivots.assign(score=100 - pivots["score"])
    found = grid(errors, higher_is_better=False)
    assert (found.bad_pivots, found.bad_targets) == (["ru"], ["th"])


@pytest.mark.parametrize("order", ["family", "size"])
def test_scores_keep_their_languages_in_any_order(pivots, order):
    expected = pivots.pivot(index="pivot", columns="target", values="score")
    scores = grid(pivots, order).scores
    np.testing.assert_allclose(scores, expected.loc[scores.index, scores.columns])


def test_relatives_stand_together_and_the_largest_comes_first(pivots):
    by_family = list(grid(pivots).scores)
    for one, other in [("hi", "ur"), ("fr", "es"), ("bg", "ru"), ("de", "en")]:
        assert abs(by_family.index(one) - by_family.index(other)) == 1
    by_size = list(grid(pivots, "size").scores)
    assert (by_size[0], by_size[-1]) == ("en", "sw")


def test_mixes_are_ordered_by_their_total(mixes):
    totals = [float(name.replace(",", "")) for name in grid(mixes, "size").scores.index]
    assert totals == sorted(totals, reverse=True)


def test_errors_are_the_evaluations_on_the_users_scale(evaluation):
    results = evaluation.results.set_index(["predictor", "protocol"])["mae"]["additive"] * 100
    by_language = plot_data.language_errors(evaluation)
    assert by_language["additive"].mean() == pytest.approx(results["e2:3"])
    known = plot_data.known_score_errors(evaluation)["additive"]
    assert known.to_dict() == {0: results["language-known:0"], 2: results["language-known:2"]}


def test_calibration_tells_honest_intervals_from_narrow_ones(evaluation):
    def gap(spread):
        curves = plot_data.coverage_curves(with_intervals(evaluation, spread))
        return (curves["measured"] - curves["nominal"]).mean()

    assert abs(gap(0.01)) < 0.05
    assert gap(0.003) < -0.25


def test_each_task_has_its_own_heat_map(pivots):
    tasks = pd.concat([pivots.assign(task="nli"), pivots.head(30).assign(task="ner")])
    drawn = pictures(evaluate(tasks, predictors="mean", protocols="e1:2"))
    assert drawn["scores-by-size"].get_suptitle().endswith("(1 of 2): nli")
    assert drawn["scores-by-size-2"].get_suptitle().endswith("(2 of 2): ner")


@pytest.mark.parametrize("count", [1, 15, 105, 205, 1500])
def test_names_are_plain_text_that_never_overlaps(models, count):
    scores = models([r"$\broken{$", "<script>", "third"], count)
    run = evaluate(scores, model="xlmr", predictors="additive", protocols=["e1:2", "e2:2"])
    drawn = pictures(run)
    for name, figure in drawn.items():
        FigureCanvasAgg(figure).draw()
        boxes = [text.get_window_extent().padded(-1) for text in figure.axes[0].texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2)), name
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in (box.min, box.max))
    written = {text.get_text() for text in drawn["scores-by-family"].axes[0].texts}
    assert written >= {*scores["model"], *(scores["target"] if count <= 205 else [])}
