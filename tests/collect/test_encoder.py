"""Encoders unlike BERT give their own hidden states, or are refused in one line."""

import numpy as np
import pandas as pd
import pytest

from perfpred.collect import FineTuning, collect_scores
from perfpred.collect.windows import text_windows, word_windows
from perfpred.errors import InputError

pytestmark = pytest.mark.torch

SMALL = {
    "vocab_size": 50,
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "intermediate_size": 16,
    "pad_token_id": 1,
    "bos_token_id": 2,
    "eos_token_id": 3,
    "mask_token_id": 4,
}


@pytest.fixture
def build(encoder, tmp_path):
    """Save an untrained model of any type, with the tiny encoder's tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    def save(model_type, pad_token="[PAD]", **config):
        torch.manual_seed(0)
        model = AutoModel.from_config(AutoConfig.for_model(model_type, **SMALL | config)).eval()
        model.save_pretrained(tmp_path / model_type)
        tokenizer = AutoTokenizer.from_pretrained(encoder, pad_token=pad_token)
        tokenizer.save_pretrained(tmp_path / model_type)
        return tmp_path / model_type, model

    return save


def load(folder, **options):
    from perfpred.collect.encoder import Encoder

    return Encoder(folder, precision="float32", **options)


def hidden_state(model, window, layer):
    import torch

    with torch.inference_mode():
        output = model(torch.tensor([window.ids]), output_hidden_states=True)
    return output.hidden_states[layer][0].numpy()


@pytest.mark.parametrize(
    "model_type",
    ["bert", "albert", "deberta-v2", "modernbert", "xlm-roberta-xl", "eurobert", "gpt2"],
)
def test_a_layer_is_the_whole_models_hidden_state(model_type, build):
    folder, whole = build(model_type, pad_token=None if model_type == "gpt2" else "[PAD]")
    fingerprints = set()
    for layer in (1, 2, 3):
        cut = load(folder, layer=layer)
        texts = text_windows(cut.tokenizer, ["goal", "rice w1 w2 soup"], 512)
        means = [hidden_state(whole, window, layer).mean(axis=0) for [window] in texts]
        np.testing.assert_allclose(cut.encode(texts), means, atol=1e-5)
        words = word_windows(cut.tokenizer, [["goal"], ["rice w1", "w2"]], 512)
        firsts = [hidden_state(whole, window, layer)[window.positions] for [window] in words]
        np.testing.assert_allclose(cut.encode(words), np.concatenate(firsts), atol=1e-5)
        fingerprints.add(cut.fingerprint)
    assert len(fingerprints) == 3


def test_a_model_that_can_be_cut_runs_no_layer_more(encoder):
    assert len(load(encoder, layer=2).model.encoder.layer) == 2


@pytest.mark.parametrize("method", [None, FineTuning(epochs=1)])
def test_a_tokenizer_needs_no_padding_token(method, build, task):
    folder, _ = build("bert", pad_token=None)
    assert load(folder).tokenizer.pad_token is None
    assert len(collect_scores(folder, task, pivots=["en"], method=method)) == 3


@pytest.mark.parametrize(("model_type", "limit"), [("bert", 128), ("xlm-roberta", 126)])
def test_text_ends_at_the_models_last_position(model_type, limit, build, task, caplog):
    folder, _ = build(model_type, max_position_embeddings=128)
    pd.DataFrame({"text": ["goal " * 300], "label": "sport"}).to_csv(task / "de/test.csv")
    with caplog.at_level("INFO", "perfpred"):
        scores = collect_scores(folder, task, pivots=["en"], targets=["de"])
    assert scores.attrs["record"]["encoder"]["max_tokens"] == limit
    assert f"1 sentences reach the limit of {limit}" in caplog.text


@pytest.mark.parametrize(
    ("model_type", "config", "message"),
    [
        ("xmod", {}, "an adapter for each language"),
        ("xmod", {"default_language": "en_XX"}, "an adapter for each language"),
        ("t5", {"d_kv": 4, "d_ff": 8}, "not a plain text encoder"),
        ("canine", {"max_position_embeddings": 128, "num_hash_buckets": 128}, "no state per token"),
        ("vit", {"image_size": 16}, "Could not run"),
        ("bert", {"vocab_size": 10}, "Could not run"),
    ],
)
def test_a_model_that_cannot_serve_is_refused_in_a_line(model_type, config, message, build, task):
    with pytest.raises(InputError, match=message) as refusal:
        collect_scores(build(model_type, **config)[0], task, pivots=["en"])
    assert "\n" not in str(refusal.value)


def test_a_model_saved_without_its_tokenizer_is_refused(build):
    folder, _ = build("bert")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match="no vocabulary"):
        load(folder)
