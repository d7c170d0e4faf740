"""A tiny untrained encoder, and a task that it can learn from the words alone."""

import random

import pandas as pd
import pytest

TOPICS = {"sport": ["goal", "ball", "team"], "food": ["rice", "soup", "salt"]}
FILLERS = [f"w{i}" for i in range(30)]
SIZES = {"train": 40, "dev": 10, "test": 20}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def save_encoder():
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLERS]
    words += [word for topic in TOPICS.values() for word in topic]
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
    )

    def save(folder, seed=0):
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
        BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def encoder(save_encoder, tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture
def task(tmp_path):
    """English and German share their topic words; Swahili has each under the other label."""
    rng = random.Random(0)
    for language in ("en", "de", "sw"):
        (tmp_path / "topics" / language).mkdir(parents=True)
        for split, size in SIZES.items():
            topics = list(TOPICS) * (size // 2)
            texts = [" ".join(rng.choices(TOPICS[t], k=6) + rng.sample(FILLERS, 3)) for t in topics]
            labels = topics[::-1] if language == "sw" else topics
            path = tmp_path / "topics" / language / f"{split}.csv"
            pd.DataFrame({"text": texts, "label": labels}).to_csv(path, index=False)
    return tmp_path / "topics"


@pytest.fixture
def encoded(monkeypatch):
    """Every sentence that goes through the encoder, rather than coming from the cache."""
    from perfpred.collect.encoder import Encoder

    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, t: seen.extend(t) or encode(self, t))
    return seen


@pytest.fixture
def fits(monkeypatch):
    """The vectors that each head is fitted on."""
    from perfpred.collect import LinearHead

    seen, fit = [], LinearHead.fit
    monkeypatch.setattr(LinearHead, "fit", lambda self, x, *y: seen.append(x) or fit(self, x, *y))
    return seen
