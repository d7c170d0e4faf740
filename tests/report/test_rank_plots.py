import io

import numpy as np
import pandas as pd
import pytest

from perfpred.ranking import rank
from perfpred.report.rank_plots import critical_difference, heat_map, rank_over_training

ODD = r"$\nothing$"


@pytest.fixture(scope="module")
def ranking():
    rows = [
        (f"{recipe}@{step}", f"t{task}", language, 0.9 if recipe == "_best" else 0.2 + wobble / 10)
        for i, recipe in enumerate(["_best", "other", ODD])
        for step in ("9B", "10B")
        for language in ("en", "sw")
        for task, wobble in enumerate(np.roll([0, 1, 0, 1, 0, 1], i))
    ]
    frame = pd.DataFrame(rows, columns=["model", "task", "target", "score"])
    return rank(frame, checkpoints="together")


@pytest.mark.parametrize("draw", [critical_difference, heat_map, rank_over_training])
def test_names_are_drawn_as_text_and_the_direction_is_stated(ranking, draw):
    figure = draw(ranking)
    figure.savefig(io.BytesIO(), format="png")
    texts = " ".join(part.get_text() for part in figure.findobj(lambda a: hasattr(a, "get_text")))
    assert all(words in texts for words in ("lower is better", "_best", "nothing"))


def test_a_bar_joins_the_models_that_do_not_differ(ranking):
    bars = [line for line in critical_difference(ranking).axes[0].lines if line.get_linewidth() > 2]
    assert [list(bar.get_xdata()) for bar in bars] == [[2.5, 2.5]]


def test_the_heat_map_has_the_best_model_on_top(ranking):
    shown = heat_map(ranking).axes[0].images[0].get_array()
    assert shown.tolist() == [[1, 1], [2.5, 2.5], [2.5, 2.5]]


def test_training_runs_from_left_to_right(ranking):
    axes = rank_over_training(ranking).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["9B", "10B"]
    assert axes.yaxis_inverted()
