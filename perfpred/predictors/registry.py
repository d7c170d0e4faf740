"""Make a predictor by name, importing only the libraries that it needs."""

import importlib
import logging
from pathlib import Path
from typing import Any

from perfpred.errors import unknown
from perfpred.features import Profile, builtin_name, load_profile
from perfpred.predictors.base import Predictor
from perfpred.scores import ScoreTable

logger = logging.getLogger(__name__)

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

ProfileSource = str | Path | Profile | None


def make_predictor(name: str, profile: Profile, *, seed: int = 0, **params: Any) -> Predictor:
    """An unfitted predictor."""
    if name not in PREDICTORS:
        raise unknown("predictor", name, PREDICTORS)
    module, cls, preset = PREDICTORS[name]
    maker = getattr(importlib.import_module(f"perfpred.predictors.{module}"), cls)
    return maker(profile, seed=seed, **preset | params)


def choose_profile(table: ScoreTable, model: ProfileSource = None) -> Profile:
    """The profile named by `model`, or else that of the table's only model, or else the generic."""
    models = table.frame["model"].unique()
    chosen = model or table.profile or (builtin_name(models[0]) if len(models) == 1 else None)
    if not chosen:
        logger.info("No model profile was named (--model), so the generic one serves.")
    return load_profile(chosen)
