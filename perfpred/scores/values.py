"""Turn a column, as people fill it in, into text or numbers. Each distinct value is read once."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from perfpred.files import inert

MISSING = {"", "-", "--", "---", "\u2013", "\u2014", "x", "?", "na", "n/a", "n.a.", "nan", "null"}
MISSING |= {"none", "#n/a", "<na>", "tbd", "\\n"}

_DECIMAL = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_SPREAD = rf"(?:±|\+/?-) ?(?:{_DECIMAL}) ?%?"
_NUMBER = re.compile(
    rf"({_DECIMAL}|[+-]?inf(?:inity)?) ?(%?) ?(?:{_SPREAD}|\((?:{_SPREAD}|{_DECIMAL})\))?[*†]*"
)
SEVERAL = re.compile(r"\d+[.,]\d+%? ?/ ?\d")
"""The start of a cell with a score for each of several metrics."""

_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def tidy(value: object) -> str:
    """A cell as trimmed text: empty if missing, and without the apostrophe of `files.inert`."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = (
        unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip().strip("\u200b\ufeff")
    )
    return text[1:] if inert(text[1:]) == text else text


def each(column: pd.Series, convert: Callable[[Any], str] = tidy) -> pd.Series:
    """A categorical column of what `convert` makes of each value, its categories sorted."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    merged, texts = pd.factorize(np.array([convert(v) for v in values.tolist()], object), sort=True)
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(texts, str)), column.index)


def plain(column: pd.Series) -> pd.Series:
    """A column from `each` as plain text, several times faster than `astype`."""
    return pd.Series(column.cat.categories.take(column.cat.codes), column.index)


def numbers(column: pd.Series) -> pd.DataFrame:
    """For each cell: its `value` or NaN, whether it has a `percent` sign, or is `unreadable`."""
    try:
        return pd.DataFrame({"value": column.astype(float), "percent": False, "unreadable": False})
    except ValueError, TypeError, OverflowError:
        codes, values = pd.factorize(column, use_na_sentinel=False)
    texts = [_folded(value) for value in values.tolist()]
    read = pd.DataFrame(map(_number, texts), columns=["value", "percent", "unreadable"])
    # Beside 12.5 or 987, and with no 0,5 to show the habit, 1,234 may be either of two numbers.
    commas = [text for text in texts if "," in text and _NUMBER.fullmatch(text)]
    if 0 < len(commas) < (read["value"] > 0).sum() and all(map(_GROUPED.fullmatch, commas)):
        read.loc[pd.Index(texts).isin(commas), ["value", "unreadable"]] = np.nan, True
    return read.take(codes).set_index(column.index)


def _folded(cell: object) -> str:
    text = unicodedata.normalize("NFKC", tidy(cell)).lower()
    return " ".join(text.replace("\u2212", "-").replace("\u2019", "'").split())


def _number(text: str) -> tuple[float, bool, bool]:
    if found := _NUMBER.fullmatch(text[1:-1] if text[:1] + text[-1:] == "()" else text):
        return float(found[1].replace(",", ".")), bool(found[2]), False
    return np.nan, False, text not in MISSING


@lru_cache(maxsize=65536)
def amount(cell: object) -> float:
    """An amount of data such as `1500`, `1,500`, `1.5k` or `0,5`; NaN if it is not a number.

    A single full stop is a decimal point.
    """
    text = _folded(cell)
    factor = {"k": 1e3, "m": 1e6}.get(text[-1:], 1)
    text = text[:-1].strip() if factor > 1 else text
    grouped = _GROUPED.fullmatch(text)
    if grouped and not re.fullmatch(r"\d+\.\d+", text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", ".")) * factor
    except ValueError:
        return np.nan
