"""Read scores from anything that holds them."""

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.build import build_table
from perfpred.scores.catalogue import Entry, entries
from perfpred.scores.layouts import read_file, read_sheet
from perfpred.scores.options import Options
from perfpred.scores.rows import Rows, listed
from perfpred.scores.sheet import NotScores, Sheet
from perfpred.scores.sheets import WORKBOOKS
from perfpred.scores.table import ScoreTable
from perfpred.scores.writing import long_form

OneSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | ScoreTable
Source: TypeAlias = OneSource | Sequence[OneSource]
"""A file, a folder, a name from the catalogue, a data frame, a table, or a list of these."""

_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", *WORKBOOKS)


def read_scores(source: Source, **options: Any) -> ScoreTable:
    """Read and validate scores; `Options` describes the keyword arguments.

    The table's `notes` say how the source was read and what was left out. Input that is faulty
    or ambiguous raises an `InputError` that names the file, the row and the remedy.
    """
    settings = Options(**{name: value for name, value in options.items() if value is not None})
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No scores were given. Name a file, a folder or a table of the catalogue.")
    if len(sources) == 1 and isinstance(sources[0], ScoreTable) and settings == Options():
        return sources[0]
    parts = [part for each in sources for part in _read(each, settings)]
    meanings = {spelling: key for part in parts for spelling, key in part.meanings.items()}
    table = build_table(
        pd.concat([part.frame for part in _told_apart(parts)], ignore_index=True),
        name="+".join(dict.fromkeys(map(_name, sources)))[:100],
        notes=dict.fromkeys(note for part in _told_apart(parts) for note in part.notes),
        options=replace(settings, languages={**meanings, **settings.languages}),
    )
    profiles = {part.profile for part in parts}
    return replace(table, profile=profiles.pop() if len(profiles) == 1 else None)


def _name(source: Any) -> str:
    if isinstance(source, ScoreTable | pd.DataFrame):
        return source.name if isinstance(source, ScoreTable) else "scores"
    return source if _entry(source) else _stem(Path(source).resolve())


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem


def _entry(source: object) -> Entry | None:
    """The catalogue's table of this name, unless a file has it too."""
    return entries().get(source) if isinstance(source, str) and not Path(source).is_file() else None


def _read(source: Any, options: Options) -> Iterator[Rows]:
    if isinstance(source, ScoreTable):
        rows = read_sheet(Sheet.from_frame(long_form(source), source.name), Options())
        yield replace(rows, notes=source.notes, profile=source.profile)
    elif isinstance(source, pd.DataFrame):
        yield replace(
            read_sheet(Sheet.from_frame(source, "the data frame"), options), name="scores"
        )
    elif not isinstance(source, str | os.PathLike) or source == "":
        raise InputError(f"Cannot read scores from {source!r:.60}. Give a path or a data frame.")
    elif entry := _entry(source):
        yield from _read_entry(entry, str(source), options)
    else:
        yield from _read_path(Path(source).expanduser(), str(source), options)


def _read_entry(entry: Entry, name: str, options: Options) -> Iterator[Rows]:
    if entry.column:
        options = replace(options, columns={"score": entry.column})
    facts = {"model": entry.model, "task": entry.task, "metric": entry.metric}
    known = {column: value for column, value in facts.items() if value}
    chance = {"chance": 1 / entry.choices} if entry.choices else {}
    for rows in _read_path(entry.fetch(), name, options):
        frame = rows.frame.assign(**known, **chance)
        yield replace(rows, frame=frame, name=name, profile=entry.profile)


def _read_path(path: Path, name: str, options: Options) -> Iterator[Rows]:
    if path.is_dir():
        yield from _read_folder(path, options)
    elif path.exists():
        for title, rows in read_file(path, name, options).items():
            yield replace(rows, name=title or str(path.parent / _stem(path)))
    else:
        near = difflib.get_close_matches(name, entries())
        hint = f"Did you mean {' or '.join(near)}?" if near else "See `perfpred datasets`."
        raise InputError(f"{name} is no file, folder or table of the catalogue. {hint}")


def _read_folder(folder: Path, options: Options) -> list[Rows]:
    """The tables in a folder and below it. Other files are listed as left out."""
    parts, others = [], []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if not path.is_file() or any(part.startswith((".", "~$", "__")) for part in inside.parts):
            continue
        try:
            if not path.name.lower().removesuffix(".gz").endswith(_SUFFIXES):
                raise NotScores
            parts += _read_path(path, str(path), options)
        except NotScores:
            others.append(inside)
    if not parts:
        raise InputError(f"{folder} holds no file of scores. Name one to see why it is not read.")
    if others:
        note = f"Left out files of {folder} that hold no scores: {listed(others)}."
        parts[-1] = replace(parts[-1], notes=(*parts[-1].notes, note))
    return parts


def _told_apart(parts: list[Rows]) -> list[Rows]:
    """Several tables, each with its own name as the task or model that it leaves unnamed."""
    if len(parts) == 1:
        return parts
    names = [Path(part.name).name for part in parts]
    if len(set(names)) < len({part.name for part in parts}):
        names = [part.name for part in parts]
    given = [
        {c for c in ("model", "task", "mix") if c in part.frame and part.frame[c].ne("").any()}
        for part in parts
    ]
    anywhere = set().union(*given)
    named = []
    for part, name, has in zip(parts, names, given, strict=True):
        blank = {"model", "task"} & anywhere - has
        if "task" not in has and has & {"model", "mix"}:
            blank.add("task")
        elif not has & {"model", "mix"}:
            blank.add("model")
        note = (
            [f"Took {name!r} as the {' and '.join(sorted(blank))} of its table."] if blank else []
        )
        frame = part.frame.assign(**dict.fromkeys(blank, name))
        named.append(replace(part, frame=frame, notes=(*part.notes, *note)))
    return named


def files_of(sources: Sequence[str]) -> list[Path]:
    """The files that reading these paths or names may open, which no output should replace."""
    paths = [entry.fetch() if (entry := _entry(source)) else Path(source) for source in sources]
    return [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
