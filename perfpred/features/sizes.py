"""Read a model's pre-training sizes, and turn them into the paper's Data Size."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.features.corpora import by_key
from perfpred.features.measure import Measure, plain_key
from perfpred.languages import is_language, resolve
from perfpred.scores import limits
from perfpred.scores.readers.grids import read_grids
from perfpred.scores.readers.headers import is_summary, role_of
from perfpred.scores.values import amount, tidy

log = logging.getLogger(__name__)

type Sizes = str | Path | Mapping[str, float] | pd.Series

_FORM = "Give one table with a column of languages and one of sizes, such as language,bytes."
_SIZE_HEADER = re.compile(r"size|amount|bytes|tokens|words|\b[kmgt]i?b\b", re.IGNORECASE)
# A lone mark before three digits, and the other numbers that contradict how `amount` reads it.
_AMBIGUOUS = {
    r"[1-9]\d{0,2}\.\d{3}": r"\d+(\.\d{3}){2,}|[\d.]+,\d{1,2}",
    r"[1-9]\d{0,2},\d{3}": r"0,\d+|\d+,(\d{1,2}|\d{4,})",
}


def read_sizes(source: Sizes) -> pd.Series:
    """The amount of pre-training data by key, from a table file or a mapping, in any one unit.

    Rows of one language and script are summed. A size of 0 leaves the language out.
    """
    if isinstance(source, str | Path):
        name, rows = str(source), _read_table(Path(source))
    else:
        name = "The sizes"
        pairs = [(tidy(language), tidy(size)) for language, size in source.items()]
        rows = pd.DataFrame(pairs, range(1, len(pairs) + 1), ["language", "size"], dtype=str)
    sizes = rows["size"].map(amount).astype(float)
    for row, language, size in rows.itertuples():
        try:
            resolve(language)
        except InputError as error:
            raise InputError(f"{name}, row {row}: {error}") from None
        if not 0 <= sizes[row] < np.inf:
            raise InputError(
                f"{name}, row {row}: the size of {language} is {size!r}. "
                "Give a number of 0 or more, without a unit."
            )
    if not sizes.any():
        raise InputError(f"{name}: no language has a size above 0. {_FORM}")
    _check_marks(rows["size"], name)
    keys = rows["language"].map(lambda language: plain_key(resolve(language).key))
    if repeated := sorted(set(keys[keys.duplicated()])):
        log.warning("%s: summed the rows of %s.", name, ", ".join(repeated))
    return by_key(sizes, rows["language"])


def log_sizes(sizes: pd.Series) -> Measure:
    """log10 of each size. Chinese that is listed once is taken to hold both of its scripts."""
    logs = np.log10(sizes.sort_values(ascending=False, kind="stable"))
    if "zho_Hans" in logs and "zho_Hant" not in logs:
        logs["zho_Hant"] = logs["zho_Hans"]
    return Measure.of(logs)


def _read_table(path: Path) -> pd.DataFrame:
    """The text of each `language` and `size`, by row number."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. {_FORM}")
    sheets = read_grids(path).values()
    limits.check(sum(sheet.size for sheet in sheets), 10 * limits.LANGUAGES, "cells", str(path))
    tidied = (sheet.map(tidy) for sheet in sheets)
    grids = [grid for grid in tidied if grid.ne("").any(axis=None)]
    if len(grids) != 1:
        raise InputError(f"{path} holds {len(grids)} tables. {_FORM}")
    grid = grids[0][grids[0].ne("").any(axis=1)]
    numbers = grid.map(amount).notna()
    named = grid.map(lambda cell: is_language(cell) and not role_of(cell))
    languages = named.sum().idxmax()
    sized = numbers.any(axis=1) & grid[languages].ne("")
    if not named.any(axis=None) or not sized.any():
        raise InputError(f"{path} has no row with a language and a number. {_FORM}")
    # A first row whose size is mistyped must not pass for a header.
    first = (sized | named[languages]).idxmax()
    sizes = _size_column(path, grid.drop(columns=languages), first)
    rows = grid.loc[first:, [languages, sizes]].set_axis(["language", "size"], axis=1)
    totals = rows["language"].map(is_summary)
    if totals.any():
        log.info("%s: left out the row %r.", path, rows["language"][totals].iloc[0])
    return rows[~totals]


def _size_column(path: Path, others: pd.DataFrame, first: int) -> int:
    """The only column beside the languages from row `first` on, or the one headed like a size."""
    columns = list(others.columns[others.loc[first:].ne("").any()])
    above = others.loc[: first - 1]
    if len(columns) > 1 and len(above):
        columns = [column for column in columns if _SIZE_HEADER.search(above[column].iloc[-1])]
    if len(columns) != 1:
        raise InputError(f"{path}: it is unclear which column has the sizes. {_FORM}")
    return columns[0]


def _check_marks(sizes: pd.Series, name: str) -> None:
    for doubtful, contrary in _AMBIGUOUS.items():
        one, other = (sizes[sizes.str.fullmatch(form)] for form in (doubtful, contrary))
        if len(one) and len(other):
            raise InputError(
                f"{name}, row {one.index[0]}: beside {other.iloc[0]}, {one.iloc[0]} may be a "
                "decimal or thousands. Write sizes with decimal points and no grouping."
            )
