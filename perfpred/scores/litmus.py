"""JSON: LITMUS's list of runs, and tables written as records or as nested objects."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import limits
from perfpred.scores.long import without_summaries
from perfpred.scores.options import Options
from perfpred.scores.rows import Rows, listed
from perfpred.scores.sheet import NotScores, Sheet
from perfpred.scores.sheets import read_text

_MIX, _SCORES = "train_config", "eval_results"


def load_json(path: Path) -> Any:
    """The value in a JSON file, or the list of those in a `.jsonl` file."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(value := dict(pairs)) < len(pairs):
            keys = pd.Index([key for key, _ in pairs])
            raise InputError(
                f"{path}: the key {keys[keys.duplicated()][0]!r} is repeated. Keep one."
            )
        return value

    text = read_text(path, limits.SLOW_BYTES)
    if ".jsonl" in path.name.lower():
        text = "[" + ",\n".join(filter(str.strip, text.split("\n"))) + "]"
    try:
        value = json.loads(text, object_pairs_hook=unique)
        depth = _depth(value)
    except RecursionError:
        depth = limits.JSON_DEPTH + 1
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}. Correct it there.") from error
    limits.check(depth, limits.JSON_DEPTH, "levels of nesting", str(path))
    return value


def is_litmus(value: Any) -> bool:
    """Whether a JSON value is one of LITMUS's runs or a list of them."""
    runs = value if isinstance(value, list) else [value]
    return any(isinstance(run, dict) and (_MIX in run or _SCORES in run) for run in runs)


def read_litmus(value: Any, name: str, options: Options) -> Rows:
    """The rows of runs such as `{"train_config": {"en": 100}, "eval_results": {"sw": 0.7}}`."""
    runs = value if isinstance(value, list) else [value]
    records, extras = [], []
    for number, run in enumerate(runs, 1):
        if not (isinstance(run, dict) and all(type(run.get(k)) is dict for k in (_MIX, _SCORES))):
            raise InputError(f"{name}, run {number}: it needs the objects {_MIX} and {_SCORES}.")
        mix = ",".join(f"{pivot}:{size}" for pivot, size in run[_MIX].items() if size)
        start = (f"run {number}", str(run.get("model", "")), str(run.get("task", "")), mix)
        records += [(*start, target, str(score)) for target, score in run[_SCORES].items()]
        extras += [key for key in run if key not in (_MIX, _SCORES, "model", "task")]
    rows = pd.DataFrame(records, columns=["row", "model", "task", "mix", "target", "score"])
    rows, summaries = without_summaries(rows.assign(file=name), options.languages)
    notes = [f"Read {name} as LITMUS JSON."]
    if left := extras + summaries:
        notes.append(f"Left out keys that are not scores: {listed(left)}.")
    return Rows(rows, name, tuple(notes))


def json_sheet(value: Any, name: str) -> Sheet:
    """The sheet of a list of records, or of `{"en": 0.7}` or `{"model": {"en": 0.7}}`."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, dict) and items and not any(isinstance(i, dict | list) for i in items):
        value = items = [value]
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise NotScores(f"{name} is not a table. Give a list of records with target and score.")
    width = len({key for item in items for key in item})
    limits.check(width * len(items), limits.FIELDS, "cells", name)
    text = [{key: str(cell) for key, cell in item.items() if cell is not None} for item in items]
    return Sheet.from_frame(
        pd.DataFrame(text, list(value) if isinstance(value, dict) else None), name
    )


def _depth(value: Any) -> int:
    level, depth = [value], 0
    while level := [v for v in level if isinstance(v, dict | list)]:
        level = [inner for v in level for inner in (v.values() if isinstance(v, dict) else v)]
        depth += 1
    return depth
