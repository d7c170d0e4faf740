"""SIB-200: the same sentences in 205 languages, each labelled with one of seven topics."""

from functools import cache
from pathlib import Path

import pandas as pd

from perfpred.downloads import PublicFile
from perfpred.errors import unknown

NAME = "sib200"
REPOSITORY = "dadelani/sib-200"
COMMIT = "593cea88519930f776c1a4a1980b6a35b39dca57"
SPLITS = ("train", "dev", "test")
LICENCE = "CC-BY-SA-4.0"
CITATION = (
    "Adelani et al. (2024), SIB-200: A Simple, Inclusive, and Big Evaluation Dataset for Topic "
    "Classification in 200+ Languages and Dialects. Text from FLORES-200: NLLB Team (2022), "
    "No Language Left Behind: Scaling Human-Centered Machine Translation."
)


def languages() -> list[str]:
    """The 205 languages as SIB-200 spells them (`swh_Latn`), sorted."""
    return list(_checksums())


def public_file(language: str, split: str) -> PublicFile:
    """The pinned file of one language's `train`, `dev` or `test` sentences."""
    if language not in _checksums():
        raise unknown("SIB-200 language", language, languages())
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    path = f"data/annotated/{language}/{split}.tsv"
    return PublicFile(REPOSITORY, COMMIT, path, _checksums()[language][split])


def read_split(language: str, split: str) -> pd.DataFrame:
    """The `text` and `label` of each sentence. A row is the same sentence in every language."""
    frame = pd.read_csv(public_file(language, split).fetch(), sep="\t", keep_default_na=False)
    return frame.rename(columns={"category": "label"})[["text", "label"]]


@cache
def _checksums() -> dict[str, dict[str, str]]:
    path = Path(__file__).with_name("sib200-sha256.csv")
    return pd.read_csv(path, index_col="language").to_dict("index")
