"""Tagging from files to scores, with the tiny encoder."""

import json
import random

import pytest

from perfpred.collect import FineTuning, collect_scores, design_mixes
from perfpred.errors import InputError
from perfpred.scores import read_scores
from perfpred.scores.mixes import join_mix

pytestmark = pytest.mark.torch

TAGS = {
    "pos": {"goal": "NOUN", "ball w1": "VERB", "rice": "ADJ", "w2": "X", "w3": "X"},
    "ner": {"goal": "B-PER", "ball w1": "B-LOC", "rice": "O", "w2": "O", "w3": "O"},
}


def write(path, sentences, tags, comment=lambda number: ""):
    path.parent.mkdir(parents=True, exist_ok=True)
    blocks = ["".join(f"{word}\t{tags[word]}\n" for word in words) for words in sentences]
    path.write_text("\n".join(comment(number) + block for number, block in enumerate(blocks)))


def draw(seed, count):
    rng = random.Random(seed)
    return [rng.choices(list(TAGS["pos"]), k=12) for _ in range(count)]


@pytest.fixture
def make(tmp_path):
    """English and German tag words alike; Swahili has the first two tags the other way round."""

    def task(kind):
        tags = TAGS[kind]
        swapped = tags | {"goal": tags["ball w1"], "ball w1": tags["goal"]}
        for language, own in {"en": tags, "de": tags, "sw": swapped}.items():
            for split, count in {"train": 30, "test": 10}.items():
                path = tmp_path / kind / language / f"{split}.conll"
                write(path, draw(language + split, count), own)
        return tmp_path / kind

    return task


@pytest.mark.parametrize("method", [None, FineTuning(epochs=15, learning_rate=5e-3)])
@pytest.mark.parametrize("kind", TAGS)
def test_words_are_tagged_and_scored_by_the_tasks_metric(kind, method, encoder, make):
    scores = collect_scores(encoder, make(kind), pivots=["en"], targets=["de", "sw"], method=method)
    words = [word for sentence in draw("swtest", 10) for word in sentence]
    unswapped = sum(word not in ("goal", "ball w1") for word in words) / len(words)
    assert scores["score"].tolist() == [1, round(unswapped, 4) if kind == "pos" else 0]
    assert scores.attrs["record"]["metric"] == {"pos": "accuracy", "ner": "f1"}[kind]
    assert method or scores.attrs["record"]["method"]["centre"] is (kind == "pos")


@pytest.mark.parametrize("method", [None, FineTuning(epochs=15, learning_rate=5e-3)])
def test_words_past_the_models_length_are_learnt_and_scored(method, encoder, make, monkeypatch):
    monkeypatch.setattr("perfpred.collect.encoder.MAX_TOKENS", 8)
    task = make("pos")
    write(task / "de/test.conll", [["rice"] * 60 + ["w2"] * 20], {"rice": "ADJ", "w2": "NOUN"})
    scores = collect_scores(encoder, task, pivots=["en"], targets=["de"], method=method)
    assert scores["score"].item() == 0.75


@pytest.mark.parametrize("comment", ["# sent_id = n0100{:04}\n", "# parallel_id = bible/{}\n"])
def test_a_translation_of_a_test_sentence_is_left_out(comment, encoder, make, fits, caplog):
    task = make("pos")
    write(task / "en/train.conll", draw(1, 30), TAGS["pos"], comment.format)
    write(task / "de/test.conll", draw(2, 10), TAGS["pos"], comment.format)
    collect_scores(encoder, task, pivots=["en"], targets=["de"])
    assert len(fits[0]) == 20 * 12
    assert "10 from en train" in caplog.text


def test_splits_longer_than_a_block_score_the_same(encoder, make, monkeypatch, tmp_path):
    task, options = make("pos"), {"mixes": ["en:9,sw:8", "sw:3", "en:1"], "precision": "float32"}
    whole = collect_scores(encoder, task, **options)
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("perfpred.collect.embeddings.BLOCK", 4)
    monkeypatch.setattr("perfpred.collect.head.HEADS_AT_ONCE", 2)
    assert collect_scores(encoder, task, **options).equals(whole)


def test_entity_types_that_differ_are_reported(encoder, make, caplog):
    task = make("ner")
    write(task / "de/test.conll", draw(1, 10), TAGS["ner"] | {"goal": "O"})
    collect_scores(encoder, task, pivots=["en"])
    assert "de mark no PER" in caplog.text
    write(task / "de/test.conll", draw(1, 10), dict.fromkeys(TAGS["ner"], "O"))
    with pytest.raises(InputError, match="de have no entity"):
        collect_scores(encoder, task, pivots=["en"])


@pytest.mark.parametrize("design", [None, "spread"])
def test_the_command_designs_mixes_and_writes_f1(design, cli, encoder, make, tmp_path):
    out = tmp_path / "scores.csv"
    options = ["--pivots", "en,de,sw", "--mixes", 4, *(["--design", design] if design else [])]
    result = cli("collect", encoder, "--task", make("ner"), "--out", out, "--json", *options)
    record = json.loads(result.stdout)["record"]
    assert record["design"] == (design or "practical")
    designed = design_mixes(record["train_sentences"], 4, design=record["design"])
    assert all(join_mix(mix) in out.read_text() for mix in designed)
    assert [metric.name for metric in read_scores(out).metrics.values()] == ["f1"]
