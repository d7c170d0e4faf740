"""Fit a user's questions to a table, and refuse those that it cannot answer."""

import logging
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.languages import Language, find_key, match
from perfpred.predictors.models import ProfileSource, select_models
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.mixes import join_mix, spell_mix, split_mix
from perfpred.scores.models import find_model
from perfpred.scores.rows import listed

logger = logging.getLogger(__name__)


def tabulate_questions(
    table: ScoreTable,
    targets: str | Sequence[str],
    *,
    mix: str | Mapping[str, float] | None,
    model: str | None,
    task: str | None,
) -> pd.DataFrame:
    """The long form for these targets, under each of the table's models and tasks that is meant."""
    names = targets.split(",") if isinstance(targets, str) else list(targets)
    names = [name.strip() for name in names if name.strip()]
    if not names:
        raise InputError("Name at least one target, such as sw,yo.")
    for name in names:
        find_key(name, table.labels)  # Refused here, a name is not blamed on a row of a frame.
    tasks = [task] if task or model is None or len(table.mixes) > 1 else sorted(table.metrics)
    runs = pd.concat([select_runs(table, model, each) for each in tasks])
    varied = [column for column in runs if table.frame[column].nunique() > 1]
    if isinstance(mix, Mapping):
        mix = ",".join(f"{pivot}:{size}" for pivot, size in mix.items())
    if mix is None and table.pivots:
        runs["mix"] = [spell_mix(default_mix(table, *run), table.labels) for run in runs.to_numpy()]
    elif mix is not None:
        runs["mix"] = mix
    shown = runs[varied + ["mix"] * ("mix" in runs)]
    return shown.merge(pd.DataFrame({"target": names}), how="cross")


def select_runs(table: ScoreTable, model: ProfileSource, task: str | None) -> pd.DataFrame:
    """The table's pairs of `model` and `task`, narrowed to those that are named.

    If both are named, and runs differ only in their model, the pair needs no score of its own.
    """
    runs = table.frame[["model", "task"]].drop_duplicates()
    models = select_models(table, model)
    if task is None:
        return runs[runs["model"].isin(models)]
    task = _known("task", task, list(runs["task"].unique()))
    if model is not None and len(table.mixes) == 1:
        return pd.DataFrame({"model": models, "task": task})
    runs = runs[runs["model"].isin(models) & (runs["task"] == task)]
    if runs.empty:
        raise InputError(f"{models[0]} was never fine-tuned for {task}. Add scores of such runs.")
    return runs


def only(column: str, names: Iterable[str]) -> str:
    """The one model or task among these names."""
    first, *others = dict.fromkeys(names)
    if others:
        raise InputError(
            f"The scores cover several {column}s ({listed([first, *others], 5)}). "
            f"Choose one with --{column}."
        )
    return first


def with_defaults(
    table: ScoreTable, cells: pd.DataFrame, model: str | None, task: str | None
) -> pd.DataFrame:
    """The cells with this model and task wherever they name none."""
    model = model and only("model", select_models(table, model))
    return cells.replace({"model": {"": model or ""}, "task": {"": task or ""}})


def default_mix(table: ScoreTable, model: str, task: str) -> str:
    """English alone if it was run, and otherwise the mix that is best on the targets it has."""
    if len(table.mixes) == 1:
        return next(iter(table.mixes))
    frame = table.frame
    rows = frame[(frame["model"] == model) & (frame["task"] == task)]
    gains = rows["score"] - rows.groupby("target")["score"].transform("mean")
    ranked = gains.groupby(rows["mix"]).mean()
    alone = [
        mix
        for mix in ranked.index
        if [Language.from_key(pivot).code for pivot in table.mixes[mix]] == ["eng"]
    ]
    ranked = ranked[alone] if alone else ranked
    return ranked.index[0] if len(ranked) == 1 else (ranked * table.metrics[task].sign).idxmax()


def align(table: ScoreTable, cells: pd.DataFrame) -> pd.DataFrame:
    """The cells with the table's own names and language keys, and what is implied filled in."""
    known = {*table.targets, *table.pivots}
    aligned = {}
    for column in CELL:
        codes, values = pd.factorize(cells[column])
        if column == "target":
            found = [match(value, known) for value in values]
        elif column == "mix":
            found = [_mix(table, value, known) for value in values]
        else:
            names = list(table.frame[column].unique())
            found = [_known(column, value, names) for value in values]
        aligned[column] = pd.array(found, "str").take(codes)
    return pd.DataFrame(aligned)


def _known(column: str, name: str, names: list[str]) -> str:
    if name in names:
        return name
    if len(names) == 1 and "" in (name, names[0]):
        return names[0]
    if not name:
        raise InputError(
            f"The scores cover several {column}s ({', '.join(names[:5])}). "
            f"Say which is meant in a `{column}` column."
        )
    alike = [other for other in names if other.casefold() == name.casefold()]
    alike = find_model(name, names) if column == "model" else alike
    if len(alike) == 1:
        return alike[0]
    raise unknown(column, name, names)


def _mix(table: ScoreTable, mix: str, known: set[str]) -> str:
    sizes: dict[str, float] = {}
    for pivot, size in split_mix(mix).items():
        key = match(pivot, known, any_variety=True)
        sizes[key] = sizes.get(key, 0) + size
    if table.kind == "pivots" and ":" in mix and len(sizes) == 1:
        logger.info("The scores state no amounts of data, so a pivot's amount plays no part.")
    aligned = join_mix(sizes) if table.kind == "mixes" and ":" in mix else ",".join(sizes)
    if aligned in table.mixes:
        return aligned
    example = spell_mix(min(table.mixes, key=lambda text: len(text) or 1e9), table.labels)
    if len(table.mixes) == 1:
        if not mix:
            return next(iter(table.mixes))
        trained = f"fine-tuning on {example}" if example else "models that were not fine-tuned"
        raise InputError(
            f"All the scores come from {trained}, so they say nothing about another mix. "
            "Leave the mix out, or add scores from other mixes."
        )
    if table.kind == "pivots" and len(sizes) != 1:
        raise InputError(f"The scores are for one pivot at a time. Give one, such as {example}.")
    if table.kind == "mixes" and ":" not in mix:
        raise InputError(f"The scores are for mixes. Give amounts of data, such as {example}.")
    return aligned
