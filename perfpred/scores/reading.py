"""Read scores from anything that holds them."""

import difflib
import logging
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.progress import track
from perfpred.scores.build import build_table
from perfpred.scores.catalogue import Entry, entries
from perfpred.scores.merging import merge
from perfpred.scores.metrics import names_metric
from perfpred.scores.options import Options
from perfpred.scores.readers.documents import is_json
from perfpred.scores.readers.grids import WORKBOOKS, stem
from perfpred.scores.readers.layouts import Found, changed, read_json, read_table
from perfpred.scores.readers.pages import read_page
from perfpred.scores.readers.published import READERS
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.rows import note
from perfpred.scores.table import ScoreTable
from perfpred.scores.writing import long_form

log = logging.getLogger(__name__)

type OneSource = str | os.PathLike[str] | pd.DataFrame | pd.Series | ScoreTable
type Source = OneSource | Sequence[OneSource]
"""A file, a folder, a name from the catalogue, a data frame, a table, or a list of these."""

_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", *WORKBOOKS)


def read_scores(source: Source, **options: Any) -> ScoreTable:
    """Read and validate scores; `Options` describes the keyword arguments.

    The table's `notes`, which are also logged, say how the source was read and what was left out.
    Faulty or ambiguous input raises an `InputError` that names the file, the row and the remedy.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    known = [field.name for field in fields(Options)]
    if strange := options.keys() - known:
        raise unknown("option", min(strange), known)
    sources = [_as_frame(each) if isinstance(each, pd.Series) else each for each in sources]
    settings = Options(**{name: value for name, value in options.items() if value is not None})
    if len(sources) == 1 and isinstance(sources[0], ScoreTable) and settings == Options():
        return sources[0]
    table = read_quietly(sources, settings)
    for text in table.notes:
        log.info("%s", text)
    return table


def read_quietly(sources: Sequence[Any], options: Options) -> ScoreTable:
    """`read_scores` for a caller that shows the notes itself."""
    if not sources:
        raise InputError("No scores were given. Name a file, a folder or a table of the catalogue.")
    notes: list[str] = []
    numbered = enumerate(sources, 1) if len(sources) > 1 else [(0, sources[0])]
    rows = merge(
        [each for n, source in numbered for each in _read(source, n, options, notes)], options
    )
    table = build_table(
        rows.frame,
        name="+".join(dict.fromkeys(map(_name, sources)))[:100],
        notes=[*rows.notes, *notes],
        options=replace(options, languages={**rows.meanings, **options.languages}),
    )
    return replace(table, profile=rows.profile)


def _as_frame(scores: pd.Series) -> pd.DataFrame:
    """Scores indexed by language, as a row of a table or a `groupby` gives them."""
    return scores.to_frame(scores.name if names_metric(str(scores.name)) else "score")


def _name(source: Any) -> str:
    if isinstance(source, ScoreTable | pd.DataFrame):
        return source.name if isinstance(source, ScoreTable) else "scores"
    path = Path(source).resolve()
    return source if _entry(source) else path.name if path.is_dir() else stem(path)


def _entry(source: object) -> Entry | None:
    """The catalogue's table of this name, unless a file has it too."""
    listed_name = isinstance(source, str) and source in entries()
    return entries()[str(source)] if listed_name and not Path(str(source)).is_file() else None


def _read(source: Any, number: int, options: Options, notes: list[str]) -> list[Found]:
    """What one source holds. Its `number` among several tells apart those that have no path."""
    suffix = f" {number}" if number else ""
    if isinstance(source, ScoreTable):
        table = RawTable.from_frame(long_form(source, state_scales=True), source.name + suffix)
        return [changed(read_table(table, Options()), notes=source.notes, profile=source.profile)]
    if isinstance(source, pd.DataFrame):
        return [read_table(RawTable.from_frame(source, f"DataFrame{suffix}"), options)]
    if not isinstance(source, str | os.PathLike) or source == "":
        raise InputError(f"Cannot read scores from {source!r:.60}. Give a path or a data frame.")
    if entry := _entry(source):
        return _read_entry(entry, str(source), options, notes)
    if not (path := Path(source).expanduser()).exists():
        near = [name for name in entries() if name.startswith(f"{source}/")][:3]
        near = near or difflib.get_close_matches(str(source), entries())
        hint = f"Did you mean {' or '.join(near)}?" if near else "See `perfpred datasets`."
        raise InputError(f"{source} is no file, folder or table of the catalogue. {hint}")
    return _read_path(path, str(source), options, notes)


def _read_entry(entry: Entry, name: str, options: Options, notes: list[str]) -> list[Found]:
    if entry.column:
        options = replace(options, columns={"score": entry.column})
    found: list[Found]
    if reader := READERS.get(entry.source):
        found = [reader(entry.fetch(), entry.task)]
    else:
        found = [each for path in entry.fetch() for each in _read_path(path, name, options, notes)]
    if not isinstance(found[0], RawTable):
        return found
    # A reader of one source names the tasks itself, since it may split one by direction.
    facts = {fact: value for fact, value in entry.facts.items() if not (reader and fact == "task")}
    frame = found[0].frame.assign(**facts)
    return [changed(found[0], frame=frame, name=name, profile=entry.profile)]


def _read_path(path: Path, name: str, options: Options, notes: list[str]) -> list[Found]:
    """What a file holds, or the files in and below a folder. Other files there are noted."""
    if not path.is_dir():
        return _read_file(path, name, options, notes)
    found, others = [], []
    for file in track(sorted(filter(Path.is_file, path.rglob("*"))), "Reading"):
        inside = file.relative_to(path)
        if any(part.startswith((".", "~$", "__MACOSX")) for part in inside.parts):
            continue
        if not file.name.lower().removesuffix(".gz").endswith(_SUFFIXES):
            others.append(inside)
            continue
        try:
            found += _read_file(file, str(file), options, notes)
        except NotScores:
            others.append(inside)
    if not found:
        raise InputError(f"{name} holds no file of scores. Name a file to see why it is not read.")
    note(notes, f"Left out files of {name} that are not read as scores", map(str, others))
    return found


def _read_file(path: Path, name: str, options: Options, notes: list[str]) -> list[Found]:
    if not is_json(path):
        return read_page(path, name, options, notes)
    return [changed(read_json(path, name, options), name=str(path.parent / stem(path)))]
