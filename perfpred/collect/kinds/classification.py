"""A class per sentence, scored by accuracy."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.collect.kinds.base import Kind, Labels
from perfpred.collect.kinds.entities import ENTITY_TAG
from perfpred.collect.kinds.parts_of_speech import UNIVERSAL_TAGS
from perfpred.collect.sentences import TAGGING_REMEDY, read_sentences
from perfpred.collect.windows import Tokens, text_windows
from perfpred.errors import InputError

_ITEM = re.compile(r"""[^\s,;|'"\[\]]+""")
"""One item of a list in a cell, as in `B-PER O` or `['B-PER', 'O']`."""


class Classification(Kind):
    """The class is predicted from the mean of the sentence's token states."""

    name = "classification"
    pooling = "mean"
    design = "spread"
    length = 1
    # A tight tolerance keeps scores from depending on where the solver happens to stop.
    tolerance = 1e-6

    def read(self, path: Path, split: str) -> pd.DataFrame:
        frame = read_sentences(path)
        if _holds_tags(frame):
            raise InputError(
                f"{path} has a tag per word, as in {max(frame['label'][:5], key=len)[:40]!r}, "
                f"where a table needs one class per sentence. {TAGGING_REMEDY}"
            )
        return frame

    def tokenize(self, frame: pd.DataFrame, tokenizer: Any, limit: int) -> Tokens:
        return text_windows(tokenizer, frame["text"], limit)

    def labels(self, frame: pd.DataFrame) -> Labels:
        return Labels([[label] for label in frame["label"]])


def _holds_tags(frame: pd.DataFrame) -> bool:
    """Whether the labels are well-known tags, or lists that are as long as their sentences."""
    lists = [_ITEM.findall(label.upper()) for label in frame["label"]]
    items = {item for own in lists for item in own}
    several = any(len(own) > 1 for own in lists)
    if all(map(ENTITY_TAG.fullmatch, items)) and "O" in items and (several or len(items) > 1):
        return True
    if several and items <= UNIVERSAL_TAGS:
        return True
    pairs = zip(lists, frame["text"], strict=True)
    aligned = [len(own) for own, text in pairs if 1 < len(own) == len(text.split())]
    return len(aligned) > len(frame) / 2 and max(aligned) > 2
