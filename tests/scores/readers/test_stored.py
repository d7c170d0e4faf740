"""The files in `stored` were written by perfpred 0.1. Their names and numbers are made up."""

from pathlib import Path

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import Metric, read_scores, write_scores

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("low-percentages", Metric("score", 100)),
        ("weak-model", Metric("bleu", 100)),
        ("unknown-metric", Metric("judge", 100)),
        ("task-tells", Metric("score", 100, False, False)),
        ("correlation", Metric("spearman")),
        ("rating", Metric("MOS", 100)),
        ("runaway", Metric("wer", 1, False, False)),
        ("turned", Metric("toxicity", 1, False)),
    ],
)
def test_a_long_form_opens_as_it_did_and_can_be_written_again(tmp_path, name, metric):
    path = STORED / f"{name}.csv"
    write_scores(read_scores(path), tmp_path / "again.csv")
    for table in map(read_scores, (path, tmp_path / "again.csv")):
        assert list(table.metrics.values()) == [metric]
        assert table.to_frame()["score"].tolist() == pd.read_csv(path)["score"].tolist()


@pytest.mark.parametrize(("name", "higher"), [("mistaken-metric", False), ("mistaken-task", True)])
def test_a_mistaken_direction_is_mended_aloud(name, higher):
    table = read_scores(STORED / f"{name}.csv")
    assert [metric.higher_is_better for metric in table.metrics.values()] == [higher]
    assert "ranked the other way" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("name", "option", "given", "metric"),
    [
        ("unsure-task", "--metric", {"metric": "wer"}, Metric("wer", 100, False, False)),
        ("unsure-low", "--range 0,100", {"range": "0,100"}, Metric("score", 100)),
    ],
)
def test_one_that_a_data_frame_could_have_written_needs_an_option(name, option, given, metric):
    with pytest.raises(InputError, match=option):
        read_scores(STORED / f"{name}.csv")
    assert list(read_scores(STORED / f"{name}.csv", **given).metrics.values()) == [metric]


def test_options_overrule_what_was_left_unsaid():
    table = read_scores(STORED / "unknown-metric.csv", range="1,5", higher_is_better=False)
    assert table.metrics["t"] == Metric("judge", 4, False, offset=1)


def test_the_same_rows_in_another_order_are_read_as_any_table(read):
    header, *rows = (STORED / "unknown-metric.csv").read_text().splitlines()
    table = read("\n".join([header, *reversed(rows)]), range="1,5")
    assert table.metrics["t"].higher_is_better is None


def test_the_scale_is_still_settled_across_files(save):
    head = "model,task,target,score,metric\n"
    files = [
        save(head + "".join(f"{m},t,{t},{score},bleu\n" for t in ("de", "en", "sw")), f"{m}.csv")
        for m, score in (("a", 0.5), ("b", 12.0))
    ]
    with pytest.raises(InputError, match="--scale 100"):
        read_scores(files)


@pytest.mark.parametrize(
    "text",
    [
        "task,target,score\nfleurs_wer,en,50\nfleurs_wer,de,60",
        "task,target,loss\nfleurs_wer,en,5",
        "target,spearman\nen,0.5",
        "target,toxicity\nen,0.5",
        "target,cer\nen,2.5",
    ],
)
def test_what_is_written_now_is_not_taken_for_the_earlier_form(read, tmp_path, text):
    write_scores(read(text), tmp_path / "clean.csv")
    assert read_scores(tmp_path / "clean.csv").metrics == read(text).metrics


def test_two_rows_may_be_in_order_by_chance(read):
    table = read("target,score,metric\nde,0.5,toxicity\nsw,0.4,toxicity")
    assert table.metrics[""].higher_is_better is None
