"""Choose the cells to rank: models, checkpoints, and predictions for what was not run.

Cells are a score table's frame with three more columns. `order` is the place in the input. `spread`
is the standard deviation of a predicted score, and missing for a measured one. `checkpoint` is
empty unless it was split off.
"""

import logging
import re

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.languages import NO_LANGUAGE
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.rows import listed
lazy from perfpred.predictors import train

log = logging.getLogger(__name__)

MOST_MODELS = 1000

FEWEST_MODELS = 3
"""How many models must have a task for another model's to be predicted."""

_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def select(table: ScoreTable, at: str | None) -> pd.DataFrame:
    """The cells of all models, or of those `at` one checkpoint."""
    names = list(table.frame["model"].unique())
    if at is not None:
        known = {split_checkpoint(name)[1] for name in names} - {""}
        if at not in known:
            raise unknown("checkpoint", at, known) if known else no_checkpoints()
        names = [name for name in names if split_checkpoint(name)[1] == at]
    if len(names) > MOST_MODELS:
        raise InputError(
            f"There are {len(names):,} models, and at most {MOST_MODELS:,} can be compared in "
            "pairs. Choose some with --only-model."
        )
    written = table.frame[CELL] if table.written is None else table.written.drop_duplicates()
    order = written.astype(str).assign(order=np.arange(len(written)))
    cells = table.frame[table.frame["model"].isin(names)].merge(order, "left", on=CELL)
    return cells.assign(spread=np.nan, checkpoint="")


def fill_in(cells: pd.DataFrame, table: ScoreTable, *, seed: int) -> pd.DataFrame:
    """The cells, and a prediction from the whole table wherever only other models were run.

    A whole task is filled in only where enough other models have it to show how far off that is.
    """
    tasks = cells[["model", "task"]].drop_duplicates()
    having = table.frame.groupby("task")["model"].nunique()
    everyones = tasks["task"].value_counts() == tasks["model"].nunique()
    told = table.frame["model"][table.frame["target"] != NO_LANGUAGE]
    guided = len(table.mixes) == 1 and tasks["model"].isin(told).all()
    filled = everyones | (having.reindex(everyones.index) >= FEWEST_MODELS) & guided
    if not filled.all():
        lacking = listed(tasks["task"][~tasks["task"].map(filled)])
        log.info(
            "Not filled in, since too few models have the task to tell how the rest would do: %s.",
            lacking,
        )
    places = cells[CELL[1:]][cells["task"].map(filled)].drop_duplicates()
    wanted = tasks[["model"]].drop_duplicates().merge(places, how="cross")[CELL]
    gaps = wanted[~pd.MultiIndex.from_frame(wanted).isin(pd.MultiIndex.from_frame(cells[CELL]))]
    gaps = gaps[gaps["target"] != NO_LANGUAGE]
    if gaps.empty:
        return cells
    gaps = gaps.reset_index(drop=True)
    answers = train(table, seed=seed, queries=gaps).predict_cells(gaps)
    if not np.isfinite(answers["spread"]).all():
        raise InputError(
            "There are too few scores to say how far off a predicted one may be, so none is "
            "filled in. Rank without --fill, or run more tasks."
        )
    predicted = gaps.assign(
        score=answers["predicted"].to_numpy(), spread=answers["spread"].to_numpy(), checkpoint=""
    )
    return pd.concat([cells, predicted], ignore_index=True)


def by_recipe(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of models named `NAME@CHECKPOINT`, with the two parts in their own columns."""
    parts = {name: split_checkpoint(name) for name in cells["model"].unique()}
    cells = cells.assign(
        model=cells["model"].map({name: recipe for name, (recipe, _) in parts.items()}),
        checkpoint=cells["model"].map({name: point for name, (_, point) in parts.items()}),
    )
    return cells[cells["checkpoint"] != ""]


def split_checkpoint(model: str) -> tuple[str, str]:
    """The recipe and the checkpoint, which is empty if the name has none."""
    recipe, _, checkpoint = model.rpartition("@")
    return (recipe, checkpoint) if recipe else (model, "")


def training_order(checkpoint: str) -> tuple[list[float], str]:
    """A key that sorts `900M` before `70B` before `119B`, and names with no number last."""
    numbers = re.findall(r"(\d+(?:\.\d+)?)([kmbt](?![a-z]))?", checkpoint.lower())
    return [float(number) * _MULTIPLES[unit] for number, unit in numbers] or [np.inf], checkpoint


def no_checkpoints() -> InputError:
    """The error for an option that needs checkpoints, in a table that has none."""
    return InputError("No model has a checkpoint. Name the models NAME@CHECKPOINT, as in base@70B.")
