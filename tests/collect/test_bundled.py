"""The committed tables are what their record says, and a real encoder gives them again."""

import json
from pathlib import Path

import pandas as pd
import pytest

from perfpred.collect import LinearHead, collect_scores, design_mixes
from perfpred.scores.mixes import join_mix

DATA = Path(__file__).parents[2] / "data"
SETTINGS = json.loads((DATA / "collect.json").read_text())
TOLERANCE = 0.015
"""Three of a target's 204 test sentences: processors round differently."""

pytestmark = pytest.mark.parametrize("model", SETTINGS["encoders"])


def bundled(model, table):
    return pd.read_csv(DATA / "bundled" / f"sib200-{model}-{table}")


def test_every_pivot_meets_every_target(model):
    scores = bundled(model, "pivots.csv").pivot(index="pivot", columns="target", values="score")
    assert scores.shape == (40, 205)
    assert scores.stack().between(0, 1).all()


def test_the_mixes_are_the_designed_ones_and_some_are_repeated(model):
    scores = bundled(model, "mixes.csv.gz")
    record = json.loads((DATA / "bundled" / f"sib200-{model}-mixes.json").read_text())
    designed = design_mixes(record["train_sentences"], 300)
    assert scores["mix"].unique().tolist() == [join_mix(mix) for mix in designed]
    assert scores["target"].nunique() >= 100
    assert (scores.groupby("mix")["seed"].nunique() == 3).sum() == 30
    assert record["method"] == {"name": "head", **vars(LinearHead(centre=True))}


@pytest.mark.torch
@pytest.mark.mirror
@pytest.mark.slow
def test_a_real_encoder_measures_the_same(model):
    mixes = bundled(model, "mixes.csv.gz")
    mix = mixes["mix"][mixes["mix"].str.fullmatch(r"[a-z]+_Latn:\d{3}")].iloc[0]
    options = {"targets": ["swh_Latn", "yor_Latn"], "layer": SETTINGS["layer"], "name": model}
    for committed, runs in [
        (bundled(model, "pivots.csv"), {"pivots": [mix.split(":")[0]]}),
        (mixes, {"mixes": [mix]}),
    ]:
        again = collect_scores(SETTINGS["encoders"][model], **runs, **options)
        both = again.merge(committed, on=list(again.columns.drop("score")))
        assert len(both) == 2
        assert both["score_x"].tolist() == pytest.approx(both["score_y"].tolist(), abs=TOLERANCE)
