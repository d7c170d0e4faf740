"""What a model's tokenizer makes of text in each language (the paper's section 3.1.3)."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perfpred.errors import InputError, PerfpredError
from perfpred.features.measure import Measure
from perfpred.features.profile import ENGLISH
from perfpred.progress import track

RARE = 5
"""A subword seen this often or less does not count towards the overlap."""


def token_measures(
    tokenizer: Any, texts: Mapping[str, Iterable[str]], *, parallel: bool
) -> dict[str, Measure]:
    """Overlap, type counts, unknown rate and, if the lines are `parallel`, fertility."""
    counts = np.stack([_count(tokenizer, lines) for lines in track(texts.values(), "Tokenizing")])
    tokens = pd.Series(counts.sum(axis=1), list(texts))
    unknown = 0 if tokenizer.unk_token_id is None else counts[:, tokenizer.unk_token_id].copy()
    counts[:, tokenizer.all_special_ids] = 0
    frequent = counts > RARE
    members = frequent[:, frequent.any(axis=0)].astype(np.float32)
    shared = pd.DataFrame(members @ members.T, tokens.index, tokens.index)
    types = pd.Series(np.count_nonzero(counts, axis=1), tokens.index)
    common = frequent.sum(axis=1)
    # Too little text for any subword to count is missing, not an overlap of 0.
    sizes = np.where(common > 0, common, np.nan)
    tables = {
        "overlap": shared / (np.add.outer(sizes, sizes) - shared),
        "types": types,
        "rare_types": types - common,
        "unknown_rate": unknown / tokens,
    }
    if parallel:
        tables["fertility"] = tokens / tokens[ENGLISH]
    return {name: Measure.of(table) for name, table in tables.items()}


def _count(tokenizer: Any, lines: Iterable[str]) -> np.ndarray:
    """How often each entry of the vocabulary occurs."""
    counts = np.zeros(len(tokenizer), dtype=np.int32)
    for batch in _batches(iter(lines)):
        encoded = tokenizer(batch, add_special_tokens=False, verbose=False)["input_ids"]
        np.add.at(counts, np.fromiter(chain.from_iterable(encoded), int), 1)
    return counts


def _batches(lines: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(islice(lines, 1000)):
        yield batch


def load_tokenizer(name: str | Path) -> Any:
    """A `transformers` tokenizer from the hub or a folder. Code that comes with it is not run."""
    try:
        from transformers import AutoTokenizer
    except ImportError as error:
        raise PerfpredError(
            "Reading a tokenizer needs transformers. In perfpred's folder: pip install '.[profile]'"
        ) from error
    try:
        tokenizer = AutoTokenizer.from_pretrained(str(name), trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the tokenizer {str(name)!r}. Give a hub name, or a folder that "
            f"save_pretrained wrote. The cause: {str(error).splitlines()[0]}"
        ) from error
    # Given a model's folder without its vocabulary, transformers makes up an empty tokenizer.
    if len(tokenizer) <= 2 * len(tokenizer.all_special_ids):
        raise InputError(
            f"{name} has no vocabulary. Save the tokenizer there with save_pretrained."
        )
    return tokenizer
