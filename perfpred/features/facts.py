"""Facts about languages that hold for any model, looked up in the shipped atlas."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from perfpred.errors import unknown
from perfpred.features.measure import DATA, Measure, code_of, read_arrays, unpack

ATLAS = DATA / "atlas.npz"
TYPOLOGY = ("syntax", "phonology", "inventory")
SYNTAX_SOURCES = ("own", "macrolanguage", "predicted")

# ISO 639-3 split these off after URIEL was made: Western Armenian and Sakizaya.
_SPLIT_FROM = {"hyw": "hye", "szy": "ais"}


def language_facts(keys: Sequence[str]) -> pd.DataFrame:
    """One row for each key.

    - `family`, `lineage`: the top-level family, and the whole path (`Uralic > Finnic`).
    - `script`: the key's own.
    - `latitude`, `longitude`: in degrees.
    - `web_size`, `wiki_size`: log10 of the bytes in FineWeb-2 and Wikipedia, in that script.
    - `speakers`: log10 of their number.
    - `syntax_source`: which of `SYNTAX_SOURCES` serves `syntax_distance`.
    """
    atlas, rows = _atlas(), _rows(keys)
    paths = [atlas["families"][path[path >= 0]].tolist() for path in atlas["lineage"][rows]]
    sources = atlas["syntax_source"][rows]
    text = {
        "family": [path[0] if path else None for path in paths],
        "lineage": [" > ".join(path) or None for path in paths],
        "script": [key.split("_")[1] for key in keys],
        "syntax_source": [SYNTAX_SOURCES[source] if source >= 0 else None for source in sources],
    }
    latitude, longitude = atlas["position"][rows].astype(float).T
    sizes = {name: measure.at(keys) for name, measure in _sizes().items()}
    frame = pd.DataFrame(text, index=list(keys), dtype="str")
    return frame.assign(latitude=latitude, longitude=longitude, **sizes)


def family_similarity(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """The cosine of family memberships: 1 on the same branch, 0 for unrelated languages."""
    paths = [_atlas()["lineage"][_rows(keys)] for keys in (a, b)]
    has = np.zeros((2, len(_atlas()["families"]) + 1), bool)
    has[0, paths[0]] = has[1, paths[1]] = True
    # A family that one side lacks only lengthens a vector. It joins the padding in column 0.
    shared = np.r_[has[0, :-1] & has[1, :-1], False]
    columns = shared.cumsum() * shared

    def members(lineages: np.ndarray) -> np.ndarray:
        found = np.zeros((len(lineages), shared.sum() + 1), np.float32)
        np.put_along_axis(found, columns[lineages], 1, axis=1)
        return found[:, 1:]

    one, other = map(members, paths)
    return _normalised(one @ other.T, *((lineages >= 0).sum(axis=1) for lineages in paths))


def geographic_distance(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """The great-circle distance, as a share of half the Earth's circumference."""
    one, other = (on_sphere(_atlas()["position"][_rows(keys)]) for keys in (a, b))
    return np.arccos(_cosine(one, other)) / np.pi


def syntax_distance(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """The angle between URIEL's syntax vectors, from 0 (the same) to 1 (nothing shared)."""
    one, other = (_bits("attested_syntax", keys) for keys in (a, b))
    return 2 * np.arccos(_cosine(one, other)) / np.pi


def typology_vectors(keys: Sequence[str], kind: str) -> np.ndarray:
    """A row of URIEL's 0/1 features for each key, gaps filled from the nearest languages."""
    if kind not in TYPOLOGY:
        raise unknown("kind of typology", kind, TYPOLOGY)
    return _bits(kind, keys)


def on_sphere(degrees: np.ndarray) -> np.ndarray:
    """Unit vectors for rows of latitude and longitude."""
    latitude, longitude = np.radians(degrees.astype(float)).T
    radius = np.cos(latitude)
    return np.stack([radius * np.cos(longitude), radius * np.sin(longitude), np.sin(latitude)], 1)


def _cosine(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return _normalised(one @ other.T, np.square(one).sum(axis=1), np.square(other).sum(axis=1))


def _normalised(products: np.ndarray, *squared_lengths: np.ndarray) -> np.ndarray:
    """Cosines from inner products; NaN for a vector of no length."""
    lengths = np.outer(*(np.where(squared > 0, squared, np.nan) for squared in squared_lengths))
    np.divide(products, np.sqrt(lengths, out=lengths), out=lengths)
    # Rounded, so that a language is at a distance of exactly 0 from itself.
    return lengths.round(12, out=lengths)


def _bits(name: str, keys: Sequence[str]) -> np.ndarray:
    atlas, rows = _atlas(), _rows(keys)
    bits = np.unpackbits(atlas[name][rows], axis=1, count=int(atlas[f"{name}.count"]))
    return np.where(rows[:, None] >= 0, bits, np.nan)


def _rows(keys: Sequence[str]) -> np.ndarray:
    """Each key's row of the atlas; the last one, -1, is blank."""
    positions = _positions()
    return np.array([positions.get(code_of(key), -1) for key in keys], dtype=int)


@cache
def _atlas() -> dict[str, np.ndarray]:
    return read_arrays(ATLAS)


@cache
def _positions() -> dict[str, int]:
    positions = {code: row for row, code in enumerate(_atlas()["codes"].tolist())}
    return {new: positions[old] for new, old in _SPLIT_FROM.items()} | positions


@cache
def _sizes() -> dict[str, Measure]:
    return unpack(_atlas())
