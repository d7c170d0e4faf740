"""Turn a column, as people fill it in, into text or numbers. Each distinct value is read once."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from perfpred.files import inert

MISSING = {"", "-", "--", "---", "\u2013", "\u2014", "x", "?", "na", "n/a", "n.a.", "nan", "null"}
MISSING |= {"none", "#n/a", "<na>", "tbd", "\\n"}

_DECIMAL = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_SPREAD = rf"(?:±|\+/?-) ?(?:{_DECIMAL}) ?%?"
_NUMBER = re.compile(rf"({_DECIMAL}|[+-]?inf(?:inity)?) ?(%?) ?(?:{_SPREAD}|\({_SPREAD}\))?[*†]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def tidy(value: object) -> str:
    """A cell as trimmed text: empty if missing, and without the apostrophe of `files.inert`."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = str(value).strip().strip("\u200b\ufeff")
    return text[1:] if inert(text[1:]) == text else text


def each(column: pd.Series, convert: Callable[[Any], str] = tidy) -> pd.Series:
    """A categorical column of what `convert` makes of each value, its categories sorted."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    merged, texts = pd.factorize(np.array([convert(v) for v in values.tolist()], object), sort=True)
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(texts, str)), column.index)


def numbers(column: pd.Series) -> pd.DataFrame:
    """For each cell: its `value` or NaN, whether it has a `percent` sign, or is `unreadable`."""
    try:
        return pd.DataFrame({"value": column.astype(float), "percent": False, "unreadable": False})
    except (ValueError, TypeError, OverflowError):
        codes, values = pd.factorize(column, use_na_sentinel=False)
    read = pd.DataFrame(map(_number, values.tolist()), columns=["value", "percent", "unreadable"])
    return read.take(codes).set_index(column.index)


def _number(cell: object) -> tuple[float, bool, bool]:
    text = " ".join(tidy(cell).lower().replace("\u2212", "-").split())
    if found := _NUMBER.fullmatch(text):
        return float(found[1].replace(",", ".")), bool(found[2]), False
    return np.nan, False, text not in MISSING


def amount(cell: object) -> float:
    """An amount of data such as `1500`, `1,500`, `1.5k` or `0,5`; NaN if it is not a number.

    A single full stop is a decimal point.
    """
    text = " ".join(tidy(cell).lower().replace("\u2019", "'").split())
    factor = {"k": 1e3, "m": 1e6}.get(text[-1:], 1)
    text = text[:-1].strip() if factor > 1 else text
    grouped = _GROUPED.fullmatch(text)
    if grouped and not re.fullmatch(r"\d+\.\d+", text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", ".")) * factor
    except ValueError:
        return np.nan
