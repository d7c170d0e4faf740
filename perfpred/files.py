"""Write files and folders whole or not at all. A path that a user names goes through `outputs`."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

lazy import pandas as pd

from perfpred.errors import InputError

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]*%?$)")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A scratch folder on the file system of `path`, from which a rename is atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".perfpred-") as scratch:
        yield Path(scratch)


def check_plain(path: Path) -> None:
    """Refuse to put a file in place of a folder, a device or a pipe."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file. Give the name of a file to write.")


@contextmanager
def new_file(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `path` once the block ends without an error."""
    path = Path(path).resolve()
    check_plain(path)
    with _beside(path) as scratch:
        yield scratch / path.name
        _keep_access(path, scratch / path.name)
        (scratch / path.name).replace(path)


@contextmanager
def new_folder(path: Path, *, replacing: Collection[Path]) -> Iterator[Path]:
    """Yield a folder to fill; it replaces `path` once the block ends without an error.

    Whatever the old folder holds besides the files in `replacing` is carried over.
    """
    with _beside(path) as scratch:
        fresh, old = scratch / "new", scratch / "old"
        fresh.mkdir()
        yield fresh
        try:
            if path.exists():
                _carry_over(path, fresh, replacing)
                path.rename(old)
            fresh.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)


def _carry_over(old: Path, new: Path, replacing: Collection[Path]) -> None:
    """Link rather than move, so that `old` stays whole whenever this is interrupted."""
    if old in replacing:
        pass
    elif old.is_dir() and not old.is_symlink() and not new.is_file():
        new.mkdir(exist_ok=True)
        for entry in old.iterdir():
            _carry_over(entry, new / entry.name, replacing)
    elif new.exists():
        raise InputError(f"perfpred did not write {old}, and needs its name. Move it elsewhere.")
    else:
        try:  # A link costs no room, and a log that is being written stays whole.
            os.link(old, new, follow_symlinks=False)
        except OSError, NotImplementedError:
            shutil.copy2(old, new, follow_symlinks=False)
    _keep_access(old, new)


def _keep_access(old: Path, new: Path) -> None:
    """Give `new` the mode of the file that it replaces and, where allowed, its owners."""
    if old.exists() and new.exists() and not new.is_symlink():
        before = old.stat()
        for owners in [(-1, before.st_gid), (before.st_uid, -1)] if hasattr(os, "chown") else []:
            with suppress(OSError):
                os.chown(new, *owners)
        shutil.copymode(old, new)


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
