"""The text that subwords are counted on: SIB-200, or a user's folder."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from perfpred.collect import sib200
from perfpred.errors import InputError
from perfpred.features.measure import plain_key
from perfpred.languages import resolve
from perfpred.progress import track

SIB200_TEXT = "SIB-200, train and dev"


def sib200_texts(languages: Sequence[str] | None = None) -> dict[str, list[str]]:
    """The train and dev sentences by key. Scores are measured on the test ones, which stay out."""
    return {
        key: [text for split in ("train", "dev") for text in sib200.read_split(name, split)["text"]]
        for key, name in track(first_spellings(sib200.languages()).items(), "Reading")
    }


def first_spellings(spellings: Iterable[str]) -> dict[str, str]:
    """For each language and script, the first spelling that stands for it."""
    first: dict[str, str] = {}
    for spelling in spellings:
        first.setdefault(plain_key(resolve(spelling).key), spelling)
    return first
