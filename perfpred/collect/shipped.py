"""The recipes of the profiles that ship with perfpred."""

from collections.abc import Iterator
from pathlib import Path

from perfpred.collect.profiles import signal_measures, size_measures
from perfpred.collect.signals import EncoderSignals
from perfpred.collect.texts import SIB200_TEXT, sib200_texts
from perfpred.features import corpora
from perfpred.features.builtin import GENERIC
from perfpred.features.profile import Profile
from perfpred.features.sizes import read_sizes
from perfpred.features.tokens import load_tokenizer, token_measures

TOKENIZERS = {
    "xlmr": "FacebookAI/xlm-roberta-base",
    "mbert": "google-bert/bert-base-multilingual-cased",
}


def build_shipped_profiles(data: Path) -> Iterator[Profile]:
    """Each built-in profile; `data` is the folder that holds `pretraining/` and `signals/`."""
    sizes = {
        "xlmr": ("CC-100, in bytes", corpora.cc100_sizes()),
        "mbert": ("Wikipedia in 2020, in bytes", corpora.wikipedia_sizes(mbert_only=True)),
        GENERIC: ("FineWeb-2, in bytes", corpora.web_sizes()),
        "mt5": ("mC4, in tokens", read_sizes(data / "pretraining/mt5.csv")),
        "bloom": ("ROOTS, in bytes", read_sizes(data / "pretraining/bloom.csv")),
        "xglm": ("CC100-XL, in tokens", read_sizes(data / "pretraining/xglm.csv")),
    }
    texts = sib200_texts()
    tokens = {
        name: token_measures(load_tokenizer(hub), texts, parallel=True)
        for name, hub in TOKENIZERS.items()
    }
    for name, (corpus, amounts) in sizes.items():
        measures = size_measures(amounts)
        sources = {"sizes": corpus, "text": SIB200_TEXT}
        if name in TOKENIZERS:
            signals = EncoderSignals.load(data / f"signals/{name}.npz")
            measures |= tokens[name] | signal_measures(signals)
            sources |= {"tokenizer": TOKENIZERS[name], "encoder": TOKENIZERS[name]}
        else:
            # Which languages share subwords says much about any model; how finely one tokenizer
            # cuts them says nothing about another.
            measures["overlap"] = tokens["xlmr"]["overlap"]
            sources["tokenizer"] = f"{TOKENIZERS['xlmr']}, standing in for overlap alone"
        yield Profile(name, measures, sources, lists_pretraining=name != GENERIC)
