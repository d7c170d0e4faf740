"""Write files and folders whole or not at all."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perfpred.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]*%?$)")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A scratch folder on the file system of `path`, from which a rename is atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".perfpred-") as scratch:
        yield Path(scratch)


@contextmanager
def new_file(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `path` once the block ends without an error."""
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file. Give the name of a file to write.")
    with _beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def new_folder(path: str | Path, *, marker: str) -> Iterator[Path]:
    """Yield a folder to fill; it replaces `path` once the block ends without an error.

    The folder must get a file named `marker`. An existing folder is replaced only if it is empty
    or has that file, and whatever the user added to it is carried over.
    """
    path = Path(path).resolve()
    check_replaceable(path, marker=marker)
    with _beside(path) as scratch:
        fresh = scratch / "new"
        fresh.mkdir()
        yield fresh
        if path.exists():
            for entry in path.iterdir():
                if not (fresh / entry.name).exists():
                    entry.rename(fresh / entry.name)
            path.rename(scratch / "old")
        fresh.rename(path)


def check_replaceable(path: str | Path, *, marker: str) -> None:
    """Refuse a folder that perfpred did not write, so that long work can fail before it starts."""
    path = Path(path)
    if path.exists() and not (path / marker).is_file() and (path.is_file() or any(path.iterdir())):
        raise InputError(f"{path} exists and perfpred did not write it. Choose another folder.")


def check_not_input(output: str | Path, *inputs: object) -> None:
    """Refuse to write over one of a command's own inputs; those that are not paths are skipped."""
    for source in inputs:
        paths = [Path(output), Path(source)] if isinstance(source, str | Path) else []
        if paths and all(path.exists() for path in paths) and paths[0].samefile(paths[1]):
            raise InputError(f"{output} is an input of this command. Choose another output.")


def check_csv_name(path: str | Path) -> None:
    """Refuse to write CSV under the name of another format."""
    if Path(path).suffix.lower() in (".xlsx", ".xlsm", ".json", ".jsonl", ".tsv", ".md", ".gz"):
        raise InputError(f"The output is CSV, so {path} would mislead. End the name in .csv.")


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with new_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: str | Path, value: Any) -> None:
    """Write JSON atomically."""
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def write_csv(path: str | Path, frame: pd.DataFrame) -> None:
    """Write a frame atomically, with an apostrophe before text that a spreadsheet would run."""
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for column, cells in safe.select_dtypes(exclude=["number", "bool"]).items():
        safe[column] = cells.map({v: inert(v) for v in cells.dropna().unique()})
    safe.columns = [inert(column) for column in frame.columns]
    write_text(path, safe.to_csv(index=False, lineterminator="\n"))


def inert(value: object) -> object:
    """`value`, marked as text if a spreadsheet would take it for a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def safe_name(name: str) -> str:
    """A task's or model's name as one harmless part of a path."""
    harmless = re.sub(r"[^\w.-]+", "-", name).strip(".-")
    return harmless.encode()[:100].decode(errors="ignore") or "unnamed"
