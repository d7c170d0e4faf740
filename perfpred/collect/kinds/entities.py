"""Named entities, scored by F1 over whole spans as in CoNLL-2003."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.collect.conll import read_tagged
from perfpred.collect.kinds.base import Labels, Tagging
from perfpred.errors import InputError

log = logging.getLogger(__name__)

ENTITY_TAG = re.compile(r"O|[BIESLU]-.+")
"""A tag of IOB1, IOB2, BIOES or BILOU."""


class Entities(Tagging):
    """A span is right if its first word, last word and type are. Tags are read into IOB2."""

    name = "entities"
    metric = "f1"
    centre = False
    length = 10

    def read(self, path: Path, split: str) -> pd.DataFrame:
        frame = read_tagged(path, labelled=split != "dev")
        if split == "dev":
            return frame
        for line, tags in zip(frame["line"], frame["label"], strict=True):
            if odd := [tag for tag in tags if not ENTITY_TAG.fullmatch(tag.upper())]:
                raise InputError(
                    f"{path}, the sentence at line {line}: {odd[0]!r} is no entity tag. "
                    "Write O outside entities, and tags such as B-PER and I-PER inside them."
                )
        return frame.assign(label=frame["label"].map(_iob2))

    def check(self, taught: set[str], tested: Mapping[str, set[str]]) -> None:
        for target, tags in tested.items():
            types = {tag[2:] for tag in tags - {"O"}}
            taught_types = {tag[2:] for tag in taught - {"O"}}
            if not types & taught_types:
                raise InputError(
                    f"The test sentences of {target} have no entity of a type that a pivot has "
                    f"({', '.join(sorted(taught_types)) or 'none'}), so F1 would say nothing. "
                    "Mark the same types in every language."
                )
            if absent := ", ".join(sorted(taught_types - types)):
                log.warning(
                    "The test sentences of %s mark no %s, so any that is found counts as an error.",
                    target,
                    absent,
                )

    def score(self, truth: Labels, predicted: np.ndarray) -> float:
        true, found = _spans(truth.flat, truth.sizes), _spans(predicted, truth.sizes)
        return 2 * len(true & found) / max(1, len(true) + len(found))


def marks_spans(frame: pd.DataFrame) -> bool:
    """Whether tags are meant as spans, however they are spelt. Accuracy would flatter those."""
    counts = Counter(tag.upper() for tags in frame["label"] for tag in tags)
    mostly_outside = counts["O"] + counts["0"] > counts.total() / 2
    return mostly_outside or any(tag.startswith(("B-", "I-")) for tag in counts)


def _iob2(tags: tuple[str, ...]) -> tuple[str, ...]:
    converted, open_type = [], ""
    for tag in map(str.upper, tags):
        prefix, _, own_type = tag.partition("-")
        continues = prefix in "IEL" and own_type == open_type
        converted.append(tag if tag == "O" else f"{'I' if continues else 'B'}-{own_type}")
        open_type = own_type if prefix in "BI" else ""
    return tuple(converted)


def _spans(tags: np.ndarray, sizes: np.ndarray) -> set[tuple[int, int, str]]:
    """Each entity's first word, last word and type. As in conlleval, a stray `I-` starts one."""
    types, inside = np.strings.lstrip(tags, "BI"), tags != "O"
    continues = np.strings.startswith(tags, "I") & (types == np.roll(types, 1))
    continues[np.cumsum(sizes) - sizes] = False
    firsts = np.flatnonzero(inside & ~continues)
    lasts = np.flatnonzero(inside & ~np.roll(continues, -1))
    return set(zip(firsts.tolist(), lasts.tolist(), types[firsts].tolist(), strict=True))
