"""The committed tables are what their record says, and a real encoder gives them again."""

import json
from pathlib import Path

import pandas as pd
import pytest

from perfpred.collect import LinearHead, collect_scores, design_mixes
from perfpred.collect.tasks import open_task
from perfpred.scores import read_scores
from perfpred.scores.mixes import join_mix

DATA = Path(__file__).parents[2] / "data"
SETTINGS = json.loads((DATA / "collect.json").read_text())
TOLERANCE = 0.015
"""Three of a target's 204 test sentences: processors round differently."""

TAGGING = [(task, model) for task, own in SETTINGS["tagging"].items() for model in own["encoders"]]
each_model = pytest.mark.parametrize("model", SETTINGS["encoders"])
each_tagging = pytest.mark.parametrize(("task", "model"), TAGGING)


def bundled(model, table, task="sib200"):
    return pd.read_csv(DATA / "bundled" / f"{task}-{model}-{table}")


@each_model
def test_every_pivot_meets_every_target(model):
    scores = bundled(model, "pivots.csv").pivot(index="pivot", columns="target", values="score")
    assert scores.shape == (40, 205)
    assert scores.stack().between(0, 1).all()


@each_model
def test_the_mixes_are_the_designed_ones_and_some_are_repeated(model):
    scores = bundled(model, "mixes.csv.gz")
    record = json.loads((DATA / "bundled" / f"sib200-{model}-mixes.json").read_text())
    designed = design_mixes(record["train_sentences"], 300)
    assert scores["mix"].unique().tolist() == [join_mix(mix) for mix in designed]
    assert scores["target"].nunique() >= 100
    assert (scores.groupby("mix")["seed"].nunique() == 3).sum() == 30
    assert record["method"] == {"name": "head", **vars(LinearHead(centre=True))}


@each_model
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


@each_tagging
def test_tagging_tables_cover_every_language_with_the_designed_mixes(task, model):
    languages, wanted = open_task(task).having("test"), SETTINGS["tagging"][task]["mixes"]
    grid = bundled(model, "pivots.csv", task).pivot(index="pivot", columns="target", values="score")
    assert grid.index.tolist() == grid.columns.tolist() == languages
    assert grid.notna().all(axis=None)
    scores = bundled(model, "mixes.csv.gz", task)
    record = json.loads((DATA / "bundled" / f"{task}-{model}-mixes.json").read_text())
    designed = design_mixes(record["train_sentences"], wanted["mixes"], design="practical")
    assert scores["mix"].unique().tolist() == [join_mix(mix) for mix in designed]
    assert (scores.groupby(["mix", "seed"]).size() == len(languages)).all()
    assert (scores.groupby("mix")["seed"].nunique() == 3).sum() == wanted["repeated"]


@pytest.mark.mirror
def test_transfer_from_english_agrees_with_full_fine_tuning():
    rows = [read_scores(name).frame for name in ("pos/xlmr-pivots", "xpos")]
    ours, theirs = (
        frame[frame["mix"] == "eng_Latn"].set_index("target")["score"] for frame in rows
    )
    assert len(ours.index.intersection(theirs.index)) >= 25
    assert ours.corr(theirs) >= 0.8


@each_tagging
@pytest.mark.torch
@pytest.mark.mirror
@pytest.mark.slow
def test_a_real_encoder_tags_the_same(task, model):
    # The languages with the fewest words, as embedding takes the time.
    pivot, targets = {"pos": ("tel", ["tam", "tel"]), "ner": ("dan", ["luo"])}[task]
    options = {"pivots": [pivot], "targets": targets, "layer": SETTINGS["layer"], "name": model}
    again = collect_scores(SETTINGS["encoders"][model], task, **options)
    both = again.merge(bundled(model, "pivots.csv", task), on=list(again.columns.drop("score")))
    assert len(both) == len(targets)
    assert both["score_x"].tolist() == pytest.approx(both["score_y"].tolist(), abs=TOLERANCE)
