"""What `--model` means: the model, named as a row of the table or by its profile."""

import difflib
import logging
from pathlib import Path
from typing import Any

from perfpred.errors import InputError, unknown
from perfpred.features import (
    Profile,
    builtin_name,
    describes,
    is_profile,
    load_profile,
    profile_names,
)
from perfpred.scores import ScoreTable, Source, read_scores
from perfpred.scores.models import find_model
from perfpred.scores.rows import listed

logger = logging.getLogger(__name__)

ProfileSource = str | Path | Profile | None
"""A model's name in a table, a built-in profile's name, a profile's folder, or a profile."""


def read_for(scores: Source, model: ProfileSource, **reading: Any) -> ScoreTable:
    """`read_scores`, where those of several sources that name no model are taken for `model`'s."""
    sources = list(scores) if isinstance(scores, list | tuple) else [scores]
    if model and len(sources) > 1:
        is_name = isinstance(model, str) and (builtin_name(model) or not is_profile(model))
        reading["unnamed_model"] = model if is_name else load_profile(model).name
    return read_scores(sources, **reading)


def named_models(table: ScoreTable, model: ProfileSource) -> list[str]:
    """The table's models that `model` names: by any spelling, or else as their profile."""
    names = table.frame["model"].unique().tolist()
    if isinstance(model, str) and (found := find_model(model, names)):
        return found
    if not is_profile(model):
        return []
    profile = load_profile(model)
    return [name for name in names if describes(profile, name)]


def select_models(table: ScoreTable, model: ProfileSource) -> list[str]:
    """The models that are meant: all for None, and a table's only one by any profile."""
    names = table.frame["model"].unique().tolist()
    if model is None or names == [""] or (len(names) == 1 and is_profile(model)):
        return names
    if found := named_models(table, model):
        return found
    raise unknown("model", model.name if isinstance(model, Profile) else str(model), names)


def singled_out(table: ScoreTable, model: ProfileSource) -> list[str]:
    """The models that an evaluation or a report is about, if not all. A `Profile` picks none."""
    found = [] if isinstance(model, Profile) else named_models(table, model)
    return found if len(found) < table.frame["model"].nunique() else []


def choose_profile(table: ScoreTable, model: ProfileSource = None) -> Profile:
    """The profile of `model`, or else that of the table's only model, or else the generic one."""
    if is_profile(model) or isinstance(model, Path):
        return load_profile(model)
    names = table.frame["model"].unique().tolist()
    if model and names == [""]:
        _refuse_slip(str(model))
    meant = select_models(table, model or None)
    chosen = table.profile or (builtin_name(meant[0]) if len(meant) == 1 else None)
    if not chosen and (model or names == [""]):
        lead = f"{model} has no profile" if model else "No model was named (--model)"
        logger.info("%s, so the generic profile serves.", lead)
    elif not chosen and (lacking := [name for name in names if not builtin_name(name)]):
        logger.info("The generic profile serves for %s.", listed(lacking, 3))
    return load_profile(chosen)


def check_saved_profile(table: ScoreTable, profile: Profile, model: ProfileSource) -> None:
    """Refuse to answer for one profile with a predictor that was fitted with another."""
    if is_profile(model) and not named_models(table, model):
        asked = load_profile(model).name
        if asked != profile.name and table.frame["model"].nunique() == 1:
            raise InputError(
                f"This predictor was trained with the profile {profile.name}, not {asked}. "
                "Leave out --model, or give scores in place of the predictor."
            )


def _refuse_slip(name: str) -> None:
    """Unnamed scores may be any model's, unless the name was plainly meant for a profile's."""
    if name.startswith((".", "/", "~")) or difflib.get_close_matches(
        name, profile_names(), 1, 0.85
    ):
        raise unknown("profile or folder", name, profile_names())
