"""Make a predictor by name, importing only the libraries that it needs."""

import importlib
from typing import Any

from perfpred.errors import unknown
from perfpred.features import Profile
from perfpred.predictors.base import Predictor

PREDICTORS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "auto": ("auto", "Auto", {}),
    "paper": ("paper", "Paper", {}),
    "paper-none": ("paper", "Paper", {"pivot_features": "none"}),
    "paper-data-only": ("paper", "Paper", {"pivot_features": "data-only"}),
    "tuned": ("tuned", "Tuned", {}),
    "additive": ("baselines", "Additive", {}),
    "mean": ("baselines", "Mean", {}),
}
"""Each name's module in this package, class, and preset keywords."""


def make_predictor(name: str, profile: Profile, *, seed: int = 0, **params: Any) -> Predictor:
    """An unfitted predictor."""
    if name not in PREDICTORS:
        raise unknown("predictor", name, PREDICTORS)
    module, cls, preset = PREDICTORS[name]
    maker = getattr(importlib.import_module(f"perfpred.predictors.{module}"), cls)
    return maker(profile, seed=seed, **preset | params)
