"""A part of speech, or any other tag, per word, scored by accuracy over the words."""

from pathlib import Path

import pandas as pd

from perfpred.collect.conll import read_tagged
from perfpred.collect.kinds.base import Tagging
from perfpred.collect.kinds.entities import marks_spans
from perfpred.errors import InputError

UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}


class PartsOfSpeech(Tagging):
    """Every word counts, punctuation included."""

    name = "parts of speech"
    length = 3

    def read(self, path: Path, split: str) -> pd.DataFrame:
        frame = read_tagged(path, labelled=split != "dev")
        if marks_spans(frame):
            raise InputError(
                f"{path} marks entities, and other files of the task have parts of speech. "
                "Give each task its own folder."
            )
        return frame
