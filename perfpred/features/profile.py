"""What is known about one model in each language, and the folder that stores it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.features.facts import syntax_distance
from perfpred.features.measure import Measure, pack, read_arrays, unpack, write_arrays
from perfpred.files import write_json
from perfpred.outputs import PROFILE

FORMAT = 1
MANIFEST = PROFILE.manifest
ARRAYS = "measures.npz"
ENGLISH = "eng_Latn"
COLUMNS = (
    "data_size",
    "pretrained",
    "well_rep",
    "fertility",
    "unknown_rate",
    "types",
    "rare_types",
    "alignment",
    "retrieval",
    "probe",
)
# What json, zipfile and NumPy raise for bytes that they cannot make sense of.
_DAMAGE = (
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True, eq=False)
class Profile:
    """A model's features per language and per pair. Whatever it lacks is NaN.

    `sources` says in words where the measures came from. `lists_pretraining` is whether the
    languages that have a size are exactly those that the model was pre-trained on.
    """

    name: str
    measures: Mapping[str, Measure] = field(repr=False)
    sources: Mapping[str, str] = field(repr=False)
    lists_pretraining: bool = True

    @cached_property
    def hash(self) -> str:
        """Changes with any feature, and not with the name."""
        digest = hashlib.sha256(repr(self.lists_pretraining).encode())
        for name, measure in sorted(self.measures.items()):
            digest.update(repr((name, measure.languages, measure.values.shape)).encode())
            digest.update(measure.values.astype("<f4").tobytes())
        return digest.hexdigest()[:16]

    def describe(self, keys: Sequence[str]) -> pd.DataFrame:
        """One row of floats for each key.

        - `data_size`: log10 of the pre-training data, in bytes or tokens; NaN outside it.
        - `pretrained`: 1 or 0, or NaN unless the profile `lists_pretraining`.
        - `well_rep`: the paper's Well Rep Feat.
        - `fertility`: tokens per English token, on parallel text.
        - `unknown_rate`: the share of tokens that are the unknown one.
        - `types`, `rare_types`: the distinct subwords, and those of them seen five times or fewer.
        - `alignment` (with English), `retrieval`, `probe`: as in `collect.EncoderSignals`.
        """
        columns = {name: self._at(name, keys) for name in COLUMNS if name != "alignment"}
        columns["alignment"] = self.alignment(keys, [ENGLISH])[:, 0]
        if self.lists_pretraining:
            columns["pretrained"] = np.isfinite(columns["data_size"]).astype(float)
        return pd.DataFrame(columns, index=list(keys), columns=COLUMNS)

    def overlap(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        """The paper's Pivot Overlap: the Jaccard index of subwords seen more than five times."""
        return self._at("overlap", a, b)

    def distance(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        """The paper's Pivot Distance: `syntax_distance`, unless the profile brings its own."""
        return self._at("distance", a, b) if "distance" in self.measures else syntax_distance(a, b)

    def alignment(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        """The mean cosine of the encoder's vectors for translations of one sentence."""
        return self._at("alignment", a, b)

    def centroid_distance(self, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
        """The Euclidean distance between the encoder's mean vectors of two languages."""
        return self._at("centroid_distance", a, b)

    def save(self, folder: str | Path) -> None:
        """Write a folder of JSON and NumPy files, whole or not at all."""
        manifest = {
            "format": FORMAT,
            "name": self.name,
            "hash": self.hash,
            "lists_pretraining": self.lists_pretraining,
            "sources": dict(self.sources),
        }
        with PROFILE.write(folder) as fresh:
            write_json(fresh / MANIFEST, manifest)
            write_arrays(fresh / ARRAYS, pack(self.measures))

    @classmethod
    def load(cls, folder: str | Path) -> Profile:
        """Read what `save` wrote. A damaged folder, or one in a newer format, is refused."""
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"{folder} is not a profile: it has no {MANIFEST}. "
                "Give a folder that `perfpred profile` wrote."
            )
        damaged = InputError(f"The profile in {folder} is damaged. Copy or build it again.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"The profile in {folder} has format {manifest['format']}, and this perfpred "
                    f"reads format {FORMAT}. Upgrade perfpred, or build the profile again."
                )
            measures = unpack(read_arrays(folder / ARRAYS))
            sources = dict(manifest["sources"])
            profile = cls(str(manifest["name"]), measures, sources, manifest["lists_pretraining"])
            intact = profile.hash == manifest["hash"]
        except InputError:
            raise
        except _DAMAGE as error:
            raise damaged from error
        if not intact:
            raise damaged
        return profile

    def _at(self, name: str, *axes: Sequence[str]) -> np.ndarray:
        if name not in self.measures:
            return np.full([len(keys) for keys in axes], np.nan)
        return self.measures[name].at(*axes)
