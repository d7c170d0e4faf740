import json
import shutil

import numpy as np
import pandas as pd
import pytest

from perfpred.collect import FineTuning, LinearHead, collect_scores
from perfpred.errors import InputError, PerfpredError

pytestmark = pytest.mark.torch


def edit(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False)


def test_a_head_learns_its_pivot_and_is_scored_on_each_target(encoder, task):
    scores = collect_scores(encoder, task, pivots=["English", "sw"], targets=["deu_Latn", "sw"])
    assert list(scores) == ["model", "task", "pivot", "seed", "target", "score"]
    assert scores.to_numpy().tolist() == [
        ["tiny", "topics", "English", 0, "deu_Latn", 1.0],
        ["tiny", "topics", "English", 0, "sw", 0.0],
        ["tiny", "topics", "sw", 0, "deu_Latn", 0.0],
        ["tiny", "topics", "sw", 0, "sw", 1.0],
    ]
    record = scores.attrs["record"]
    assert (record["method"]["name"], record["encoder"]["layer"]) == ("head", 2)


def test_fine_tuning_starts_each_run_afresh_and_changes_the_encoder(encoder, task, monkeypatch):
    from perfpred.collect.encoder import Encoder

    weights, pool = [], Encoder.pool

    def watch(self, tokens):
        weights.append(self.model.embeddings.word_embeddings.weight.abs().sum().item())
        return pool(self, tokens)

    monkeypatch.setattr(Encoder, "pool", watch)
    method = FineTuning(epochs=8, learning_rate=5e-3)
    scores = collect_scores(encoder, task, pivots=["en", "sw"], targets=["de"], method=method)
    assert scores["score"].tolist() == [1.0, 0.0]
    assert weights[len(weights) // 2] == weights[0] != weights[-1]
    record = scores.attrs["record"]
    assert (record["method"]["name"], record["encoder"]["layer"]) == ("finetune", 3)


def test_fine_tuning_that_diverges_gives_no_score(encoder, task):
    with pytest.raises(PerfpredError, match="diverged"):
        collect_scores(encoder, task, pivots=["en"], method=FineTuning(learning_rate=1e30))


def test_listed_mixes_train_on_their_amounts(encoder, task, fits):
    scores = collect_scores(encoder, task, mixes=["en:10, de:5", {"sw": 7, "en": 0}, {"en": 1}])
    assert scores["mix"].unique().tolist() == ["de:5,en:10", "sw:7", "en:1"]
    assert [len(vectors) for vectors in fits] == [15, 7, 1]


def test_each_pivot_and_seed_draws_its_own_sample(encoder, task, fits):
    for split in ("train", "dev"):
        (task / f"de/{split}.csv").write_bytes((task / f"en/{split}.csv").read_bytes())
    collect_scores(encoder, task, mixes=["en:10,de:10"], seeds=[0, 1])
    assert not np.array_equal(fits[0][:10], fits[0][10:])
    assert not np.array_equal(fits[0], fits[1])


def test_only_the_first_mixes_are_repeated(encoder, task):
    scores = collect_scores(encoder, task, pivots=["en", "de"], mixes=5, seeds=[3, 4], repeated=2)
    assert scores.groupby("mix", sort=False)["seed"].nunique().tolist() == [2, 2, 1, 1, 1]


def test_a_head_on_a_whole_pivot_is_not_passed_off_as_repeated(encoder, task):
    assert set(collect_scores(encoder, task, pivots=["en"], seeds=[0, 1])["seed"]) == {0}


def test_test_sentences_do_not_change_what_a_head_learns(encoder, task, fits, cache):
    collect_scores(encoder, task, pivots=["en"])
    shutil.rmtree(cache)
    for language in ("en", "de", "sw"):
        edit(task / language / "test.csv", lambda rows: rows.assign(text="goal w1"))
    collect_scores(encoder, task, pivots=["en"])
    np.testing.assert_array_equal(*fits)


def test_a_test_sentence_of_any_language_is_left_out_of_training(encoder, task, fits, caplog):
    leaked = pd.read_csv(task / "de/test.csv").head(3)
    edit(task / "en/train.csv", lambda rows: pd.concat([rows, leaked]))
    collect_scores(encoder, task, pivots=["en"])
    assert len(fits[0]) == 40
    assert "3 from en train" in caplog.text


def test_finished_work_is_not_done_again(encoder, task, encoded, fits):
    first = collect_scores(encoder, task, pivots=["en", "de"], mixes=3)
    sentences = len(encoded)
    more = collect_scores(encoder, task, pivots=["en", "de"], mixes=5)
    assert (len(encoded), len(fits)) == (sentences, 5)
    pd.testing.assert_frame_equal(more.head(len(first)), first)


@pytest.mark.parametrize("change", ["weights", "layer", "precision", "text"])
def test_a_change_never_reuses_an_embedding(change, save_encoder, task, encoded, fits, tmp_path):
    folder = save_encoder(tmp_path / "model")
    options = {"pivots": ["en"], "targets": ["en"], "layer": 2, "precision": "float32"}
    collect_scores(folder, task, **options)
    encoded.clear()
    if change == "weights":
        save_encoder(folder, seed=1)
    if change == "text":
        edit(task / "en/dev.csv", lambda rows: rows.assign(text=rows["text"] + " w1"))
    options |= {"layer": {"layer": 1}, "precision": {"precision": "bfloat16"}}.get(change, {})
    collect_scores(folder, task, **options)
    assert (len(encoded), len(fits)) == (10 if change == "text" else 70, 2)


def test_changed_labels_or_settings_never_reuse_a_run(encoder, task, fits):
    options = {"pivots": ["en"], "targets": ["de"]}
    assert collect_scores(encoder, task, **options)["score"].item() == 1
    edit(task / "de/test.csv", lambda rows: rows.assign(label="food"))
    assert collect_scores(encoder, task, **options)["score"].item() == 0.5
    collect_scores(encoder, task, method=LinearHead(penalty=0.01), **options)
    assert len(fits) == 2


def test_more_targets_need_no_new_head(encoder, task, fits):
    collect_scores(encoder, task, pivots=["en"], targets=["de"])
    scores = collect_scores(encoder, task, pivots=["en"], targets=["de", "sw"])
    assert (scores["score"].tolist(), len(fits)) == ([1, 0], 1)


@pytest.mark.parametrize("size", [0, 50, 140])
def test_a_cache_file_cut_short_is_made_again(size, encoder, task, cache):
    first = collect_scores(encoder, task, pivots=["en"])
    for path in cache.rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:size])
    pd.testing.assert_frame_equal(collect_scores(encoder, task, pivots=["en"]), first)


def test_a_target_is_never_centred_on_its_test_sentences(encoder, task):
    (task / "de/dev.csv").unlink()
    (task / "de/train.csv").unlink()
    with pytest.raises(InputError, match="de has only test sentences"):
        collect_scores(encoder, task, pivots=["en"])
    assert len(collect_scores(encoder, task, pivots=["en"], method=LinearHead(centre=False))) == 3


def test_labels_that_differ_between_languages_are_refused(encoder, task):
    edit(task / "de/test.csv", lambda rows: rows.assign(label=rows["label"].str.title()))
    with pytest.raises(InputError, match="test labels of de"):
        collect_scores(encoder, task, pivots=["en"])


def test_a_mistyped_label_does_not_become_a_class(encoder, task):
    edit(task / "en/train.csv", lambda rows: rows.assign(label=["Sport.", *rows["label"][1:]]))
    with pytest.raises(InputError, match=r"'Sport\.' and 'sport'"):
        collect_scores(encoder, task, pivots=["en"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give either pivots"),
        ({"pivots": ["en"], "mixes": []}, "Give either pivots"),
        ({"pivots": ["fr"]}, "no train sentences in 'fr'"),
        ({"mixes": ["en:41"]}, "41 sentences of en, which has 40"),
        ({"mixes": [{"en": 2.5}]}, "whole number"),
        ({"mixes": ["en"]}, "whole number"),
        ({"mixes": ["en:0"]}, "mix of nothing"),
        ({"mixes": ["en:1,eng:2"]}, "each pivot once"),
        ({"pivots": ["en"], "layer": 4}, "layers 1 to 3"),
        ({"pivots": ["en"], "seeds": [-1]}, "seed"),
        ({"pivots": ["en"], "precision": "int8"}, "Unknown precision"),
        ({"pivots": ["en"], "precision": "bfloat16", "method": FineTuning()}, "needs float32"),
    ],
)
def test_what_cannot_be_run_is_refused(options, message, encoder, task):
    with pytest.raises(InputError, match=message):
        collect_scores(encoder, task, **options)


def test_a_folder_without_a_model_is_refused(task):
    with pytest.raises(InputError, match="Could not load the encoder"):
        collect_scores(task, task, pivots=["en"])


def test_a_checkpoint_that_lacks_weights_is_refused(save_encoder, task, tmp_path):
    config = save_encoder(tmp_path / "short") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 6}))
    with pytest.raises(InputError, match="would be random"):
        collect_scores(config.parent, task, pivots=["en"])
