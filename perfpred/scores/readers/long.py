"""The long form: a row per score. LITMUS's CSV is one, with its mix in two columns."""

import json
import re
from collections.abc import Mapping

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.keys import convert
from perfpred.scores.metrics import is_unnamed, names_metric, words
from perfpred.scores.options import Options
from perfpred.scores.readers.headers import LEVELS, is_summary, is_summary_row
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.readers.runs import (
    check_pivots,
    check_repeats,
    check_unambiguous,
    run_columns,
    with_amounts,
)
from perfpred.scores.rows import listed, note

_FACTS = ("metric", "stderr", "repeats", "chance", "scale", "score_min", "score_max")
_FLAGS = ("higher_is_better", "bounded")
_ASIDES = {"n", "num", "size", "samples", "examples", "speakers", "params", "count", "support"}
_ASIDES |= {"articles", "sentences", "time", "runtime", "seconds", "latency", "year"}
_ASIDES |= {"stderr", "std", "predicted"}


def read_long(table: RawTable, roles: dict[str, list[int]], options: Options) -> RawTable:
    """The rows of a table with a column of targets, and one of scores or one per model."""
    check_unambiguous(table, roles, options.columns)
    roles = with_amounts(table, roles, options) if "score" in roles else roles
    cells, used = run_columns(table, roles)
    cells["target"] = table.text(roles["target"][0])
    facts = {role: roles[role][0] for role in (*_FACTS, *_FLAGS, "read_as") if role in roles}
    used += [roles["target"][0], *facts.values()]
    others = [c for c in range(len(table.headers)) if c not in used + roles.get("ignore", [])]
    scores = _score_columns(table, roles, others, options)
    unused = [column for column in others if column not in scores]

    notes = list(table.notes)
    cells = without_summaries(cells, options.languages, notes)
    if "metric" in facts:
        cells["metric"] = table.text(facts["metric"])
    check_repeats(table, cells, roles, unused)
    for role in facts.keys() & _FACTS[1:]:
        cells[role] = table.body[facts[role]]
    for role in facts.keys() & _FLAGS:
        truths = {"true": 1.0, "1": 1.0, "yes": 1.0, "false": 0.0, "0": 0.0, "no": 0.0}
        cells[role] = table.text(facts[role]).astype(str).str.lower().map(truths)
    parts = [cells.assign(score=table.body[column], **named) for column, named in scores.items()]
    rows = pd.concat(parts, ignore_index=True)
    check_pivots(rows, roles)

    shown = {role: columns for role, columns in roles.items() if columns[0] in used}
    taken = [f"{r} = {listed(map(table.label, c))}" for r, c in (shown | {"score": scores}).items()]
    notes.insert(0, f"Read {table.name} as a row per target: {'; '.join(taken)}.")
    left = unused + roles.get("ignore", [])
    note(notes, "Left out columns that are not scores", map(table.label, left))
    read_as = table.text(facts["read_as"]) if "read_as" in facts else ""
    return RawTable(rows, table.name, tuple(notes), _meanings(cells.assign(read_as=read_as)))


def without_summaries(
    rows: pd.DataFrame, meanings: Mapping[str, str], notes: list[str]
) -> pd.DataFrame:
    """The rows that are not averages of others."""
    labels = []
    tests = {"target": is_summary} | dict.fromkeys(("mix", "model", "task", "seed"), is_summary_row)
    for column in rows.columns.intersection(list(tests)):
        names = rows[column].unique().tolist()
        found = [n for n in names if ":" not in n and n not in meanings and tests[column](n)]
        if found and len(found) < len(names):
            rows = rows[~rows[column].isin(found)]
            labels += found
    note(notes, "Left out rows that sum up others", labels)
    return rows


def _score_columns(
    table: RawTable, roles: dict[str, list[int]], others: list[int], options: Options
) -> dict[int, dict[str, str]]:
    """The columns of scores, each with the model, task or metric that its header names."""
    headers = table.headers
    free = [c for c in others if headers[c] and c not in roles.get("size", [])]
    numeric = [c for c in free if table.is_numeric(c) and not table.is_index(c)]
    numeric = [c for c in numeric if not _is_aside(headers[c])] or [
        c for c in numeric if names_metric(headers[c]) or words(headers[c]) in (["mean"], ["avg"])
    ]
    measured = [c for c in numeric if names_metric(headers[c])]
    asked = [c for c in numeric if options.metric and words(headers[c]) == words(options.metric)]
    plain = None if asked and "score" not in options.columns else roles.get("score")
    # `Accuracy` is the score beside `Accuracy level`.
    parts = {c: set(words(headers[c])) for c in measured}
    bare = [c for c in measured if all(parts[c] < parts[o] for o in measured if o != c)]
    columns = plain or asked or (numeric if options.rows else bare or measured) or numeric
    if not columns:
        raise NotScores(f"{table.name} has no column of scores. Name it with --column score=NAME.")
    if {"correct", "total"} <= set(map(str.lower, headers)) and not (plain or measured):
        raise InputError(f"{table.name} has counts. Add a score column, of correct / total.")
    if len(columns) == 1 and not options.rows:
        header = re.sub(r" ?\(?%\)?$", "", headers[columns[0]])
        named = "metric" not in roles and not is_unnamed(header)
        return {columns[0]: {"metric": header} if named else {}}

    role = "task" if "model" in roles else "model"
    stems = {c: re.sub(r" (?=\w+$)", "_", headers[c]).rpartition("_") for c in columns}
    if any(LEVELS in headers[c] for c in columns):
        levels = {c: sorted(headers[c].split(LEVELS), key=names_metric) for c in columns}
        names = {c: {role: pair[0], "metric": pair[-1]} for c, pair in levels.items()}
        ambiguous = columns != measured or any(len(pair) != 2 for pair in levels.values())
    elif len({stem[2] for stem in stems.values()}) == 1 and names_metric(stems[columns[0]][2]):
        splits = {"dev", "test", "train", "val", "valid", "validation", "eval", ""}
        names = {c: {role: stem[0], "metric": stem[2]} for c, stem in stems.items()}
        ambiguous = any(stem[0].lower() in splits for stem in stems.values())
    else:
        names = {c: {role: headers[c]} for c in columns}
        ambiguous = columns == measured and not options.rows
    if ambiguous or role in roles:
        raise InputError(
            f"{table.name}: the score could be {listed(headers[c] for c in columns)}. "
            "Choose with --column score=NAME."
        )
    return {c: named | {"column": headers[c]} for c, named in names.items()}


def _is_aside(header: str) -> bool:
    """Whether a column of numbers holds averages, spreads, counts or predictions."""
    return (
        is_summary_row(header)
        or is_summary(header.split("_")[0])
        or not _ASIDES.isdisjoint(words(header))
    )


def _meanings(rows: pd.DataFrame) -> dict[str, str]:
    """The languages that `write_scores` recorded for spellings that do not tell."""

    def read(text: str) -> dict[str, str]:
        try:
            return {str(spelling): str(key) for spelling, key in json.loads(text or "{}").items()}
        except (ValueError, AttributeError, RecursionError) as error:
            raise InputError('Write read_as as in {"jp": "ja"}, or leave it blank.') from error

    return {k: v for found in convert(rows, "read_as", read).values() for k, v in found.items()}
