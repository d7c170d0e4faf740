"""The fitted prior, and the file that holds it: once whole, and once without each source."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from perfpred.errors import unknown
from perfpred.features import Profile
from perfpred.features.measure import write_arrays
from perfpred.prior.covariates import facts, of_model
from perfpred.prior.curves import Curves, design
from perfpred.prior.levels import Levels
from perfpred.prior.posterior import Languages
from perfpred.prior.recognition import CheckDigits
from perfpred.scores.matrix import Floats, ScoreMatrix

PATH = Path(__file__).with_name("data") / "prior.npz"

SHARED = ("keys", "facts")
"""The fields of `Levels` that are the same whichever source is left out, and are stored once."""


@dataclass(frozen=True, eq=False)
class Prior:
    """What the library teaches about a model that nobody has seen."""

    levels: Levels
    curves: Curves

    def languages(self, keys: Sequence[str], profile: Profile, of_mix: Floats) -> Languages:
        """The languages as a model with this profile meets them; `of_mix` is from `of_mixes`."""
        learned, known = self.levels.at(keys), facts(keys)
        covariates = design(learned[:, 0], known, of_model(profile)(keys), of_mix)
        return Languages.of(keys, learned, known, covariates)


def save_priors(priors: Mapping[str, Prior], digits: CheckDigits, path: Path = PATH) -> None:
    """Write priors, keyed by the source that each lacks; the whole one's key is empty."""
    parts: dict[str, Any] = {"digits": digits}
    for without, prior in priors.items():
        parts |= {f"{without}/levels": prior.levels, f"{without}/curves": prior.curves}
    arrays = {
        _name(part, field): values
        for part, fitted in parts.items()
        for field, values in asdict(fitted).items()
    }
    write_arrays(path, arrays)


@cache
def load_prior(without: str = "") -> Prior:
    """The shipped prior, or the one fitted without one of `sources()`."""
    if without and without not in sources():
        raise unknown("source of the prior", without, sources())
    return Prior(_read(Levels, f"{without}/levels"), _read(Curves, f"{without}/curves"))


@cache
def check_digits() -> CheckDigits:
    """Those of the scores that the shipped prior learned from."""
    return _read(CheckDigits, "digits")


def recognise(matrices: Iterable[ScoreMatrix]) -> dict[str, list[str]]:
    """For each task that has runs of the library, their sources, that with the most runs first."""
    found: dict[str, Counter[str]] = {}
    for matrix in matrices:
        if runs := check_digits().runs_by_source(matrix):
            found.setdefault(matrix.table.frame["task"].iloc[0], Counter()).update(runs)
    return {task: [source for source, _ in runs.most_common()] for task, runs in found.items()}


def usual_targets(count: int) -> list[str]:
    """The languages in which the library has the most runs."""
    digits = check_digits()
    runs = np.count_nonzero(digits.digits, axis=0)
    return digits.keys[np.argsort(-runs, kind="stable")[:count]].tolist()


def sources() -> list[str]:
    """The sources that the shipped prior learned from."""
    return np.unique(check_digits().sources).tolist()


@cache
def prior_hash() -> str:
    """Changes whenever the prior is fitted anew."""
    return hashlib.sha256(PATH.read_bytes()).hexdigest()[:16]


def _name(part: str, field: str) -> str:
    shared = part.endswith("levels") and field in SHARED
    return f"{'levels' if shared else part.lstrip('/')}/{field}"


def _read(cls: Any, part: str) -> Any:
    with np.load(PATH, allow_pickle=False) as arrays:
        return cls(**{field.name: arrays[_name(part, field.name)] for field in fields(cls)})
