"""Mixes as text: `en:3696,ko:1625`, or a lone pivot of no stated size."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from perfpred.errors import InputError
from perfpred.languages import find_key
from perfpred.scores.values import amount

Amounts = list[tuple[str, float | None]]
"""Pivots as written, each with its amount; None for a lone pivot of no stated size."""

# A comma before a digit is part of a number, and one inside brackets part of a name.
_BETWEEN_PIVOTS = re.compile(
    r"[;|\n]|(?:(?<=\d)|(?<=\dk)) +(?=[^\W\d]{2})|[,+](?! ?\d)(?![^()]{0,40}\))"
)
_QUOTING = str.maketrans("", "", '{}[]"')


def join_mix(amounts: Mapping[str, float]) -> str:
    """The one text for these amounts per language: sorted, without the pivots that have none."""
    return ",".join(f"{pivot}:{size:.15g}" for pivot, size in sorted(amounts.items()) if size > 0)


def split_mix(mix: str) -> dict[str, float]:
    """The amounts in a table's own mix. A lone pivot of no stated size has the amount 1."""
    return _amounts(mix).copy()


@lru_cache(maxsize=4096)
def _amounts(mix: str) -> dict[str, float]:
    parts = (part.partition(":") for part in mix.split(",") if part)
    return {pivot: float(size or 1) for pivot, _, size in parts}


def spell_mix(mix: str, labels: Mapping[str, str]) -> str:
    """A table's own mix in the user's spelling."""
    parts = (part.partition(":") for part in mix.split(",") if part)
    return ",".join(labels.get(pivot, pivot) + colon + size for pivot, colon, size in parts)


def parse_mix(mix: str | Mapping[str, float], *, known: Collection[str] = ()) -> str:
    """The table's form of `"en:1000, hi:500"`, `{"en": 1000}` or a lone pivot such as `"en"`.

    Pivots get the keys of the `known` languages that they stand for.
    """
    return keyed_mix(written_amounts(mix), lambda spelling: find_key(spelling, known))


def written_amounts(mix: str | Mapping[str, float]) -> Amounts:
    """The pivots of a mix as the user wrote it, without those that have no data."""
    if isinstance(mix, Mapping):
        pairs = [(str(pivot), str(size)) for pivot, size in mix.items()]
    else:
        text = mix.translate(_QUOTING).replace("=", ":")
        if ":" not in text:
            return _lone_pivot(text.strip(" '"))
        parts = (part.partition(":") for part in _BETWEEN_PIVOTS.split(text) if part.strip())
        pairs = [(pivot.strip(" '"), size) for pivot, _, size in parts]
    amounts = [(pivot, _size(pivot, size)) for pivot, size in pairs]
    return [(pivot, size) for pivot, size in amounts if size > 0]


def keyed_mix(amounts: Amounts, key_of: Callable[[str], str]) -> str:
    """The table's form of a mix as written."""
    sizes: dict[str, float] = {}
    for pivot, size in amounts:
        key = key_of(pivot)
        if size is None:
            return key
        if key in sizes:
            raise InputError(f"The mix has the language {pivot!r} twice. Give it one amount.")
        sizes[key] = size
    return join_mix(sizes)


def _lone_pivot(text: str) -> Amounts:
    if re.fullmatch(r"[a-z][\w-]+(?: ?[,;+|] ?[a-z][\w-]+)+", text):
        raise InputError(f"The mix {text!r} has no amounts. Write it as in 'en:1000,hi:500'.")
    return [(text, None)] if text else []


def _size(pivot: str, written: str) -> float:
    size = amount(written)
    if not 0 <= size < math.inf:
        raise InputError(
            f"The amount of {pivot[:40]!r} is {written.strip()[:40]!r}. Give each pivot a number "
            "that is not negative, as in 'en:1000,hi:500'."
        )
    return size
