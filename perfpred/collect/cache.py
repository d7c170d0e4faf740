"""Keep finished work on disk, under a hash of everything that it depends on."""

import hashlib
import io
import json
from collections.abc import Callable

import numpy as np

from perfpred.downloads import cache_folder
from perfpred.files import new_file


def digest(*parts: object) -> str:
    """32 hexadecimal digits that follow any change in the given JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def cached(kind: str, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """The array stored under `key`; one that is absent or cut short is computed and stored."""
    path = cache_folder() / kind / f"{key}.npy"
    try:
        return np.load(path, allow_pickle=False)
    except (FileNotFoundError, EOFError, ValueError):
        array = compute()
    # Left to write the file itself, NumPy would not say that the disk is full.
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    with new_file(path) as scratch:
        scratch.write_bytes(content.getvalue())
    return array
