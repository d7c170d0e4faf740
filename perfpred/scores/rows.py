"""The words for pointing at raw rows, in errors and notes."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from perfpred.errors import InputError


def place(row: pd.Series) -> str:
    """Where a raw row came from: its file, row and column, as far as they are known."""
    parts = [str(row["file"])]
    if position := str(row.get("row", "")):
        parts.append(f"row {position}" if position.isdigit() else position)
    if column := row.get("column"):
        parts.append(f"column {column!r}")
    return ", ".join(parts)


def refuse(rows: pd.DataFrame, faulty: Any, problem: Callable[[pd.Series], str]) -> None:
    """Raise an `InputError` that names the first row under the mask `faulty`, if there is one."""
    positions = np.flatnonzero(faulty)
    if len(positions):
        row = rows.iloc[positions[0]]
        raise InputError(f"{place(row)}: {problem(row)}")


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(map(str, names)))
    shown = ", ".join(name if len(name) <= 60 else f"{name[:57]}..." for name in distinct[:most])
    return shown + (f" and {len(distinct) - most:,} more" if len(distinct) > most else "")


def note(notes: list[str], lead: str, items: Iterable[str]) -> None:
    """Add a note that lists `items`, unless there are none. A set is sorted."""
    if shown := listed(sorted(items) if isinstance(items, set) else items):
        notes.append(f"{lead}: {shown}.")


def counted(count: int, noun: str) -> str:
    """A number with its noun: "1 row", "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
