"""Fit a user's own table to those beside it: its model, and the catalogue's task and scale."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from perfpred.scores import values
from perfpred.scores.catalogue import entries
from perfpred.scores.metrics import is_unnamed, plain_name, words
from perfpred.scores.models import find_model, model_key
from perfpred.scores.options import Options
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import listed
from perfpred.scores.scales import RATINGS


def fit_together(parts: list[RawTable], options: Options) -> list[RawTable]:
    """The tables, with what each leaves unsaid taken from the others and from the options."""
    tasks = {task for part in parts if _is_public(part) for task in named(part, "task")}
    parts = _with_model([_by_task(part, tasks) for part in parts], options.unnamed_model)
    if any(map(_is_public, parts)) and not all(map(_is_public, parts)):
        parts = _with_public_task(parts, tasks)
        if options.range is None and options.scale in (None, 1):
            parts = _on_own_scale(parts)
    return parts


def named(part: RawTable, column: str) -> set[str]:
    """The names in a column of raw rows, if there is one."""
    return set(part.frame[column].dropna().unique()) - {""} if column in part.frame else set()


def _by_task(part: RawTable, tasks: set[str]) -> RawTable:
    """The table with its names as tasks, if they were read as models and one is a public task."""
    names = named(part, "model")
    if named(part, "task") or tasks.isdisjoint(name.lower() for name in names):
        return part
    frame = part.frame.assign(task=part.frame["model"], model="")
    note = f"Took {listed(sorted(names))} in {part.name} as tasks."
    return replace(part, frame=frame, notes=(*part.notes, note))


def _with_model(parts: list[RawTable], model: str) -> list[RawTable]:
    """The tables with this model where they name none, unless a file is named for it."""
    if not model or find_model(model, (Path(p.name).name for p in parts if not named(p, "model"))):
        return parts
    return [part if named(part, "model") else _taken(part, "model", model) for part in parts]


def _with_public_task(parts: list[RawTable], tasks: set[str]) -> list[RawTable]:
    """The tables, where one that names no task has that of the catalogue's table beside it.

    That is how a user adds a model to a public table. Of several tasks, the file's name must
    choose; and of several such files, only those are taken that are named for a task.
    """
    known = tasks | {entry.task for entry in entries().values() if entry.task}
    lone = sum(not named(part, "task") for part in parts) == 1

    def placed(own: RawTable) -> RawTable:
        hinted = {task for task in known if _phrase(task) in _phrase(Path(own.name).name)}
        if len(offered := hinted or (tasks if lone else set())) != 1:
            return own
        (task,) = offered
        public = [part for part in parts if _is_public(part) and task in named(part, "task")]
        fits = public and all(_adds_to(own, part) for part in public)
        return _taken(own, "task", task) if fits else own

    return [part if named(part, "task") else placed(part) for part in parts]


def _adds_to(own: RawTable, public: RawTable) -> bool:
    """Whether a table has other models than the public one, run and measured in the same way."""
    models, others = (set(map(model_key, named(part, "model"))) for part in (own, public))
    metrics = {plain_name(metric) for metric in named(own, "metric") if not is_unnamed(metric)}
    return (
        models.isdisjoint(others)
        and metrics <= {"acc", *map(plain_name, named(public, "metric"))}
        and bool(named(own, "mix")) == bool(named(public, "mix"))
    )


def _on_own_scale(parts: list[RawTable]) -> list[RawTable]:
    """The tables, with the catalogue's made to give answers on the scale of the user's."""
    own = [part for part in parts if not _is_public(part)]
    in_fractions = all(map(_in_fractions, own))
    tasks = {task for part in own for task in named(part, "task")}

    def rescaled(part: RawTable) -> RawTable:
        frame = part.frame
        # Beside low percentages, such as BLEU's, the user's may be percentages too.
        if in_fractions and _numbers(frame["score"]).median() > RATINGS:
            scaled = frame.columns.intersection(["score", "stderr"])
            frame = frame.assign(**{c: _numbers(frame[c]) / 100 for c in scaled}, scale=1)
        elif tasks & named(part, "task") and _in_fractions(part):
            frame = frame.assign(scale=1)
        return replace(part, frame=frame)

    return [rescaled(part) if _is_public(part) else part for part in parts]


def _in_fractions(part: RawTable) -> bool:
    found = values.numbers(part.frame["score"])
    stated = _numbers(part.frame["scale"]).max() if "scale" in part.frame else 1
    return found["value"].max() <= 1 and not found["percent"].any() and not stated > 1


def _numbers(column: pd.Series) -> pd.Series:
    return values.numbers(column)["value"]


def _is_public(part: RawTable) -> bool:
    return part.name in entries()


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "


def _taken(part: RawTable, column: str, name: str) -> RawTable:
    note = f"Took {name!r} as the {column} of {part.name}. If it is not, add a `{column}` column."
    return replace(part, frame=part.frame.assign(**{column: name}), notes=(*part.notes, note))
