"""Numbers labelled by language, and their form inside a NumPy archive."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.files import new_file
from perfpred.languages.codes import NO_SCRIPT

DATA = Path(__file__).with_name("data")

# Corpora call Bokmål either Norwegian or Bokmål, so each serves where the other is absent.
_TWINS = {"nob": "nor", "nor": "nob"}


@dataclass(frozen=True, eq=False)
class Measure:
    """A number for each language (one axis) or for each pair of them (two).

    A language is a code and script (`swa_Latn`), or a bare code, which serves every script.
    """

    languages: tuple[str, ...]
    values: np.ndarray

    @classmethod
    def of(cls, labelled: pd.Series | pd.DataFrame) -> Measure:
        """From a series or a square frame labelled by key. Pairs are kept in half precision."""
        if labelled.ndim == 1:
            labelled = labelled.dropna()
        languages = tuple(plain_key(key).removesuffix(f"_{NO_SCRIPT}") for key in labelled.index)
        return cls(languages, labelled.to_numpy(np.float32 if labelled.ndim == 1 else np.float16))

    def at(self, *axes: Sequence[str]) -> np.ndarray:
        """The values at one sequence of keys per axis; NaN for a language that is not here."""
        return self._padded[np.ix_(*map(self._rows, axes))]

    def _rows(self, keys: Iterable[str]) -> np.ndarray:
        find = self._positions.get
        return np.array([find(plain_key(key), find(code_of(key), -1)) for key in keys], dtype=int)

    @cached_property
    def _padded(self) -> np.ndarray:
        """The values with NaN at the end of each axis, where row -1 points."""
        return np.pad(self.values.astype(float), (0, 1), constant_values=np.nan)

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions = {language: row for row, language in enumerate(self.languages)}
        for row, language in enumerate(self.languages):
            code = code_of(language)
            positions.setdefault(f"{code}_{NO_SCRIPT}", row)
            if code in _TWINS:
                positions.setdefault(language.replace(code, _TWINS[code], 1), row)
        return positions


@cache
def code_of(key: str) -> str:
    """The ISO 639-3 code of a key."""
    return key.partition("_")[0]


@cache
def plain_key(key: str) -> str:
    """A key without its variety."""
    return "_".join(key.split("_")[:2])


def pack(measures: Mapping[str, Measure]) -> dict[str, np.ndarray]:
    """The arrays of an archive: `NAME` and `NAME.languages` for each measure."""
    arrays = {}
    for name, measure in sorted(measures.items()):
        arrays[name] = measure.values
        arrays[f"{name}.languages"] = np.array(measure.languages, dtype=str)
    return arrays


def unpack(arrays: Mapping[str, np.ndarray]) -> dict[str, Measure]:
    """The inverse of `pack`; other arrays are passed over."""
    return {
        name: Measure(tuple(arrays[f"{name}.languages"].tolist()), values)
        for name, values in arrays.items()
        if f"{name}.languages" in arrays
    }


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Every array of an `.npz` file. Pickled ones are refused."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        return dict(archive)


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write a compressed `.npz` file atomically; the same arrays give the same bytes."""
    with new_file(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **arrays)
