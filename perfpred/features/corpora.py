"""The sizes of public corpora in bytes, and numbers of speakers. Each is a series by key."""

import pandas as pd

from perfpred.downloads import PublicFile
from perfpred.features.measure import plain_key
from perfpred.languages import resolve
from perfpred.languages.codes import shared_code

_STATS = ("mayhewsw/multilingual-data-stats", "f91a379dc1711260c1c7b21f97a53973d58b22bf")
CC100 = PublicFile(
    *_STATS, "cc-100/cc-100.csv", "785a61cb3a45a2ab0fef2c0694e4cfc2e52c7b63879ea02371efc1f893549e1d"
)
WIKIPEDIA = PublicFile(
    *_STATS, "wiki/wiki.csv", "929a575b8138d489592091e08a420cd4bc1fe2223055441393d4a41c56c41a0d"
)
FINEWEB = PublicFile(
    "huggingface/fineweb-2",
    "d0defb24f193bb9a5a11b8b14524a03c4858e1b6",
    "fineweb2-language-distribution.csv",
    "0c6e6fbcef62cb034aff493187dee8d327c6bb2c08bb14a81a9c7221b091e0a5",
)
LINGUAMETA = PublicFile(
    "google-research/url-nlp",
    "452a21ad3dae5668c06ceeac21ff073e1e40f9be",
    "linguameta/linguameta.tsv",
    "dfd9e3c05be012ecdb42852fa9fd198649a8f61e4dde3927c3d78c770c57ad07",
)

# FineWeb-2 has no English; this is the ratio of pages in Common Crawl 2024-42.
ENGLISH_PER_RUSSIAN = 7.2

# Wikipedia's names that are no ISO code, or another language's.
_WIKIS = {"als": "gsw", "bat-smg": "sgs", "cbk-zam": "cbk", "fiu-vro": "vro", "nrm": "nrf"}
_WIKIS |= {"roa-rup": "rup", "zh-classical": "lzh", "zh-min-nan": "nan", "zh-yue": "yue"}
# Second editions in a language, and dialects without a code.
_OTHER_WIKIS = ["be-tarask", "map-bms", "nds-nl", "roa-tara", "simple"]


def cc100_sizes() -> pd.Series:
    """XLM-R's corpus. Its two kinds of Chinese, and of Burmese, are summed."""
    table = pd.read_csv(CC100.fetch(), keep_default_na=False)
    romanised = table["Language"].str.replace(" Romanized", " (Latin)")
    return by_key(
        table["Size (GiB)"] * 2**30, romanised.where(table["ISO code"] == "-", table["ISO code"])
    )


def wikipedia_sizes(*, mbert_only: bool = False) -> pd.Series:
    """The compressed dumps of 2020, of every edition or of those that mBERT was trained on."""
    table = pd.read_csv(WIKIPEDIA.fetch(), keep_default_na=False, thousands=",")
    table = table[~table["Wiki"].isin(_OTHER_WIKIS)]
    if mbert_only:
        # The table leaves out Mongolian, which was added to the cased model.
        table = table[(table["In mBERT?"] == "y") | (table["Wiki"] == "mn")]
    return by_key(table["Wiki Size (bytes)"], table["Wiki"].replace(_WIKIS))


def web_sizes() -> pd.Series:
    """FineWeb-2's filtered training text, with an estimate for English."""
    table = pd.read_csv(FINEWEB.fetch(), keep_default_na=False)
    table = table[(table["split"] == "train") & ~table["subset"].str.contains("_removed|^und_")]
    sizes = by_key(table["utf8_bytes"].astype(float), table["subset"])
    sizes["eng_Latn"] = ENGLISH_PER_RUSSIAN * sizes["rus_Cyrl"]
    return sizes


def speakers() -> pd.Series:
    """LinguaMeta's estimates, by bare code."""
    table = pd.read_csv(LINGUAMETA.fetch(), sep="\t", keep_default_na=False, na_values="")
    numbers = table["estimated_number_of_speakers"].groupby(
        table["iso_639_3_code"].map(shared_code)
    )
    return numbers.max().loc[lambda number: number > 0]


def by_key(sizes: pd.Series, spellings: pd.Series) -> pd.Series:
    """Sizes summed over the spellings of one language and script."""
    keys = spellings.map(lambda spelling: plain_key(resolve(spelling).key))
    return sizes.groupby(keys).sum().astype(float).loc[lambda size: size > 0]
