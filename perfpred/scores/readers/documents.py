"""JSON files, and the tables that they hold as records or as nested objects."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import limits
from perfpred.scores.readers.grids import read_text
from perfpred.scores.readers.raw import NotScores, RawTable


def is_json(path: Path) -> bool:
    """Whether a file is named as JSON or JSON lines, packed or not."""
    return path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl"))


def load_json(path: Path) -> Any:
    """The value in a JSON file, or the list of the values on its lines."""
    text = read_text(path, limits.SLOW_BYTES)
    # Older releases of the harness wrote one JSON list under the name .jsonl.
    if ".jsonl" in path.name.lower() and not text.lstrip().startswith("["):
        lines = enumerate(text.split("\n"), 1)
        return [_parse(line, f"{path}, line {number}") for number, line in lines if line.strip()]
    return _parse(text, str(path))


def json_table(value: Any, name: str) -> RawTable:
    """The table of a list of records, or of `{"en": 0.7}` or `{"model": {"en": 0.7}}`."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, dict) and items and not any(isinstance(i, dict | list) for i in items):
        value = items = [value]
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise NotScores(f"{name} is not a table. Give a list of records with target and score.")
    width = len({key for item in items for key in item})
    limits.check(width * len(items), limits.FIELDS, "cells", name)
    labels = list(value) if isinstance(value, dict) else None
    return RawTable.from_frame(pd.DataFrame(list(map(_as_text, items)), labels, dtype=object), name)


def _as_text(record: dict[str, Any]) -> dict[str, str]:
    return {key: "" if cell is None else str(cell) for key, cell in record.items()}


def _parse(text: str, where: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except RecursionError as error:
        raise InputError(f"{where} is nested too deeply to be a table of scores.") from error
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON: {error}. Correct it there.") from error


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object's members. The parser alone would keep only the last of a repeated key."""
    if len(members := dict(pairs)) < len(pairs):
        keys = pd.Index([key for key, _ in pairs])
        raise ValueError(f"the key {keys[keys.duplicated()][0]!r} is repeated")
    return members
