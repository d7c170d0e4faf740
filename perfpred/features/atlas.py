"""Compute the atlas that `facts` reads, from URIEL and the sizes of public corpora.

Each of URIEL's arrays gets a row per code, and a blank last row for every other language.
"""

from collections import defaultdict
from importlib.metadata import distribution
from itertools import zip_longest
from pathlib import Path

import iso639
import numpy as np
import pandas as pd

from perfpred.features import corpora
from perfpred.features.facts import SYNTAX_SOURCES, on_sphere
from perfpred.features.measure import pack, read_arrays
from perfpred.features.sizes import log_sizes
from perfpred.features.wals import wals_languages
from perfpred.languages.codes import shared_code

FEWEST_ATTESTED = 10
_PREFIXES = {"syntax": "S_", "phonology": "P_", "inventory": "INV_"}


def build_atlas() -> dict[str, np.ndarray]:
    """Every array of the atlas."""
    reported = _uriel("features", sources=["WALS", "SSWL", "ETHNO"])
    predicted = _uriel("feature_predictions")
    entries = defaultdict(list)
    for entry in sorted(reported.index, key=lambda entry: (shared_code(entry) == entry, entry)):
        entries[shared_code(entry)].append(entry)
    codes = sorted(entries)
    # The standard member comes first: a macrolanguage's own row blends all of its members.
    own = [entries[code] for code in codes]
    wider = [entries.get(_macrolanguage(code), []) for code in codes]

    arrays = {"codes": np.array(codes)} | _syntax(reported, predicted, own, wider)
    known = (reported >= 0).sum(axis=1).to_dict()
    fullest = [max(choices, key=known.__getitem__) for choices in own]
    for kind, prefix in _PREFIXES.items():
        arrays |= _packed(kind, predicted.loc[fullest].filter(regex=f"^{prefix}").to_numpy())
    arrays |= _lineages(codes, own, wider)
    positions = _positions().loc[[choices[0] for choices in own]]
    arrays["position"] = _with_blank(positions.to_numpy(np.float16), np.nan)
    sizes = {
        "web_size": corpora.web_sizes(),
        "wiki_size": corpora.wikipedia_sizes(),
        "speakers": corpora.speakers(),
    }
    return arrays | pack({name: log_sizes(values) for name, values in sizes.items()})


def _syntax(
    reported: pd.DataFrame, predicted: pd.DataFrame, own: list[list[str]], wider: list[list[str]]
) -> dict[str, np.ndarray]:
    """The vectors behind the paper's Pivot Distance, in which an unreported feature counts as 0."""
    columns = reported.filter(regex="^S_").columns.drop(["S_VOX", "S_OXV"])
    vectors = {"reported": reported[columns] > 0, "predicted": predicted[columns] > 0}
    attested = vectors["reported"].sum(axis=1).to_dict()
    rows, sources = [], []
    for first, second in zip(own, wider, strict=True):
        fullest = (max(group, key=attested.__getitem__) for group in (first, second) if group)
        if entry := next((entry for entry in fullest if attested[entry] >= FEWEST_ATTESTED), None):
            source, row = (
                "own" if entry in first else "macrolanguage",
                vectors["reported"].loc[entry],
            )
        else:
            source, row = "predicted", vectors["predicted"].loc[first[0]]
        rows.append(row)
        sources.append(SYNTAX_SOURCES.index(source))
    arrays = _packed("attested_syntax", np.array(rows))
    return arrays | {"syntax_source": _with_blank(np.array(sources, np.int8), -1)}


def _lineages(
    codes: list[str], own: list[list[str]], wider: list[list[str]]
) -> dict[str, np.ndarray]:
    """Each language's families from the widest down, as indices into `families`, padded with -1."""
    members = _uriel("family_features") > 0
    members = members[members.sum().sort_values(ascending=False, kind="stable").index]
    names = members.columns.str.removeprefix("F_").to_numpy()
    paths = {
        entry: names[row].tolist()
        for entry, row in zip(members.index, members.to_numpy(), strict=True)
    }
    # URIEL gives an isolate, such as Basque, no family. WALS names one after it.
    wals = wals_languages().query("Family != 'other'")
    named = {
        shared_code(code): [name]
        for code, name in wals[["ISO639P3code", "Family"]].to_numpy()
        if name
    }
    lineages = [
        next(filter(None, (paths[entry] for entry in [*first, *second])), named.get(code, []))
        for code, first, second in zip(codes, own, wider, strict=True)
    ]
    levels = np.array(list(zip_longest(*lineages)))
    indices, families = pd.factorize(levels.T.ravel())
    lineage = indices.reshape(len(codes), -1).astype(np.int16)
    return {"families": families.astype(str), "lineage": _with_blank(lineage, -1)}


def _positions() -> pd.DataFrame:
    """Latitude and longitude, solved from URIEL's distances to 299 points on the globe."""
    distances = _uriel("geocoord_features")
    points = on_sphere(np.array([name.split("_")[1:] for name in distances], dtype=float))
    x, y, z = solved = np.linalg.lstsq(points, np.cos(np.pi * distances.to_numpy(float).T))[0]
    degrees = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    # The distances of a language without a place fit no point on the sphere.
    placed = np.isclose(np.linalg.norm(solved, axis=0), 1, atol=0.05)
    return pd.DataFrame(np.where(placed, degrees, np.nan).T, distances.index)


def _uriel(name: str, sources: list[str] | None = None) -> pd.DataFrame:
    """Languages by features: the largest value among the sources, and -1 for none."""
    # lang2vec itself cannot be imported with a current setuptools.
    arrays = read_arrays(
        Path(str(distribution("lang2vec").locate_file(f"lang2vec/data/{name}.npz")))
    )
    data = arrays["data"][..., np.isin(arrays["sources"], sources or arrays["sources"])]
    return pd.DataFrame(data.max(axis=2), arrays["langs"], arrays["feats"])


def _macrolanguage(code: str) -> str:
    macro = iso639.Lang(code).macro() if iso639.is_language(code) else None
    return macro.pt3 if macro else ""


def _packed(name: str, bits: np.ndarray) -> dict[str, np.ndarray]:
    packed = np.packbits(bits > 0, axis=1)
    return {name: _with_blank(packed, 0), f"{name}.count": np.array(bits.shape[1])}


def _with_blank(rows: np.ndarray, blank: float) -> np.ndarray:
    return np.concatenate([rows, np.full_like(rows[:1], blank)])
