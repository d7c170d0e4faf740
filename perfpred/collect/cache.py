"""Keep finished work on disk, under a hash of everything that it depends on."""

import hashlib
import io
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from perfpred.downloads import cache_folder
from perfpred.files import new_file


def digest(*parts: object) -> str:
    """32 hexadecimal digits that follow any change in the given JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def load(shelf: str, key: str, rows: np.ndarray | None = None) -> np.ndarray | None:
    """The array stored under `key`, or just these rows of it; None if absent or cut short."""
    try:
        mapped = np.asarray(np.load(_path(shelf, key), mmap_mode="r", allow_pickle=False))
    except FileNotFoundError, EOFError, ValueError:
        return None
    return mapped.copy() if rows is None else mapped[rows]


def store(shelf: str, key: str, array: np.ndarray) -> np.ndarray:
    """Keep an array under `key`, and give it back."""
    # Left to write the file itself, NumPy would not say that the disk is full.
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    with new_file(_path(shelf, key)) as scratch:
        scratch.write_bytes(content.getvalue())
    return array


def cached(
    shelf: str, key: str, compute: Callable[[], np.ndarray], rows: np.ndarray | None = None
) -> np.ndarray:
    """What `load` gives, after computing and storing the array if need be."""
    if (found := load(shelf, key, rows)) is not None:
        return found
    array = store(shelf, key, compute())
    return array if rows is None else array[rows]


def _path(shelf: str, key: str) -> Path:
    return cache_folder() / shelf / f"{key}.npy"
