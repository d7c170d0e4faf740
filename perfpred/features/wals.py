"""The paper's Well Rep Feat (section 3.1.2), from the World Atlas of Language Structures."""

from collections.abc import Mapping
from functools import cache

import iso639
import pandas as pd

from perfpred.downloads import PublicFile
from perfpred.features.measure import code_of
from perfpred.languages.codes import shared_code

_WALS = ("cldf-datasets/wals", "3a9efd69074e1ced1da69e31b9aebfd55006eb70")
VALUES = PublicFile(
    *_WALS, "raw/value.csv", "14f3b912e93b6ab80b82a6032fe2f2a9186da533c0e167c5150d0ec1488bc42a"
)
LANGUAGES = PublicFile(
    *_WALS, "cldf/languages.csv", "f802b0993bb0769a877e307e14bdb9ae471f06806a96e292e6ad6aec351b3060"
)

FIRST_CHAPTER = 20  # The earlier ones are phonology.
FEWEST_FEATURES = 10
# Where the ISO code leads to no entry, or to a dialect's.
_ENTRIES = {"pus": "psh", "nno": "nor", "orm": "orh", "new": "new"}
_ENTRIES |= dict.fromkeys(["bos", "hrv", "srp"], "scr")


def well_represented(sizes: pd.Series, features: Mapping[str, list[int]]) -> pd.Series:
    """For each code in `features`, the mean reciprocal rank of its features.

    A feature ranks by the pre-training data of all the languages that have it, most first, and
    tied features share the best rank. `sizes` is by key.
    """
    held = pd.Series(features).explode().rename("feature").rename_axis("code").reset_index()
    held["size"] = held["code"].map(sizes.groupby(code_of).sum()).fillna(0)
    ranks = held.groupby("feature")["size"].sum().rank(method="min", ascending=False)
    return (1 / held["feature"].map(ranks)).groupby(held["code"]).mean()


@cache
def wals_features() -> dict[str, list[int]]:
    """The binary features of each language with enough of them, by ISO 639-3 code.

    Of several entries the fullest serves; a language without one takes its macrolanguage's.
    """
    values = pd.read_csv(VALUES.fetch(), usecols=["id", "domainelement_pk"])
    parts = values["id"].str.extract(r"(?P<chapter>\d+)[A-Z]-(?P<entry>\w+)")
    kept = values[parts["chapter"].astype(int) >= FIRST_CHAPTER]
    entries = kept.groupby(parts["entry"])["domainelement_pk"].agg(list)
    languages = wals_languages()
    features = {}
    for entry in entries.map(len).sort_values(kind="stable").index:
        if len(entries[entry]) >= FEWEST_FEATURES:
            for code in languages.loc[entry, "ISO_codes"].split():
                features[shared_code(code)] = entries[entry]
    features |= {code: entries[entry] for code, entry in _ENTRIES.items()}
    for code in filter(iso639.is_language, list(features)):
        for member in iso639.Lang(code).individuals():
            features.setdefault(shared_code(member.pt3), features[code])
    return features


def wals_languages() -> pd.DataFrame:
    """WALS's list of entries, by its own code."""
    return pd.read_csv(LANGUAGES.fetch(), keep_default_na=False, index_col="ID")
