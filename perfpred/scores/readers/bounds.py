"""Find the tables in a grid of text: each one's title, header and last row."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import is_language
from perfpred.scores import values
from perfpred.scores.metrics import names_metric
from perfpred.scores.options import Options, as_list
from perfpred.scores.readers.headers import LEVELS, heading, is_target, role_of
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.rows import listed

TITLE_ROWS = 50
MOST_GAPS = 200
"""A grid with more runs of empty rows than this is one table, loosely spaced."""


def split_grid(grid: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame | None]]:
    """The parts of a grid, each but the first with its title; None for one that has no header.

    After empty rows, another table starts with a header of its own, or with a title over
    narrower rows of counts.
    """
    is_page = "caption" in grid.attrs  # Its tables are parted already, and its rules leave gaps.
    grid = grid[grid.ne("").any(axis=1)]
    gaps = np.flatnonzero(np.diff(grid.index) > 1) + 1
    gaps = gaps[:0] if is_page or len(gaps) > MOST_GAPS else gaps
    start, title, is_headed = 0, "", True
    for gap, end in pairwise([*gaps, len(grid)]):
        above, below = grid.iloc[start:gap], grid.iloc[gap:end].head(TITLE_ROWS)
        is_next = _has_own_header(above, below)
        if is_next or _are_counts(above.tail(TITLE_ROWS), below):
            yield title, above if is_headed else None
            lone = below.iloc[0][below.iloc[0] != ""]
            title = lone.iloc[0] if len(lone) == 1 else f"from row {below.index[0]}"
            start, is_headed = gap, is_next
    yield title, grid.iloc[start:] if is_headed else None


def _has_own_header(above: pd.DataFrame, below: pd.DataFrame) -> bool:
    """Whether the rows below start with new words where the table above has numbers."""
    last, rows = (part[_widths(part) > 1] for part in (above.tail(TITLE_ROWS), below))
    if min(len(last), len(rows)) < 2 or above.head(TITLE_ROWS).eq(rows.iloc[0]).all(axis=1).any():
        return False
    first = rows.iloc[0]
    read = _read(first[_read(last.iloc[-1])["value"].notna().to_numpy()])
    return read["unreadable"].any() and read["value"].isna().all() and not _is_label(first.iloc[0])


def _are_counts(above: pd.DataFrame, below: pd.DataFrame) -> bool:
    widths, scores = _widths(below), _read(above)["value"].dropna()
    if widths.iloc[0] > 1 or not 1 < widths.max() < _widths(above).iloc[-1]:
        return False
    return scores.mod(1).any() and not _read(below)["value"].dropna().mod(1).any()


def _widths(rows: pd.DataFrame) -> pd.Series:
    return rows.ne("").sum(axis=1)


def find_table(grid: pd.DataFrame, name: str, options: Options) -> RawTable:
    """The table in a grid, less titles, empty rows, comments and repeated headers."""
    context, filled = grid.attrs, grid.ne("")
    grid = grid.loc[filled.any(axis=1), filled.any()]
    if grid.empty:
        raise NotScores(f"{name} is empty. Give a table with a header and rows.")
    grid = grid.set_axis(range(grid.shape[1]), axis=1)
    grid.attrs = {}
    top = [list(map(values.tidy, row)) for row in grid.head(TITLE_ROWS).to_numpy()]
    at, end = _header_rows(top, _header_position(top, options))
    headers = top[at] if end == at + 1 else _joined(top[at], top[at + 1], name)
    body = grid.iloc[end:]
    remark = body[0].str.startswith("# ")
    remark[remark] = values.numbers(body[remark].iloc[:, -1])["value"].isna()
    repeated = body[0].isin(grid.iloc[at:end, 0])
    again, header = body[repeated].to_numpy(), grid.iloc[at:end].to_numpy()
    repeated[repeated] = (again[:, None] == header).all(axis=2).any(axis=1)
    title, sections = " ".join(cell for row in top[:at] for cell in row if cell), None
    if sum(map(bool, headers)) > 1:
        alone = body[1].eq("") & body.iloc[:, 2:].eq("").all(axis=1)
        remark[alone] = body.loc[alone, 0].str.contains(r"^#|: \D| \S+ \S+ \S+ ")
        sections = _sections(body.loc[~repeated, 0], alone[~repeated], title)
        remark |= alone & (sections is not None)
    skipped = [*grid.index[:at], *body.index[remark | repeated]]
    notes = (f"Left out text around the table of {name}: row {listed(skipped)}.",) * bool(skipped)
    table = RawTable(body[~(remark | repeated)].set_axis(headers, axis=1), name)
    _check_header(table, grid.index[at])
    frame = _unmerged(table) if context.get("merges") else table.frame
    if sections is not None:
        frame = pd.concat([frame, sections[frame.index].rename("section")], axis=1)
    title = title or context.get("caption", "")
    return RawTable(frame, name, notes, title=title, headings=context.get("headings", ()))


def _check_header(table: RawTable, row: int) -> None:
    headers, last = table.headers, len(table.headers) - 1
    if _has_scores(headers):
        raise InputError(
            f"{table.name}, row {row}: add a header, such as target,score. The file has none."
        )
    if not headers[last] and table.is_numeric(last):
        raise InputError(
            f"{table.name}, row {table.body[last].ne('').idxmax()}: it has more cells than the "
            "header. Give each column a header, and quote a cell that has a comma."
        )


def _unmerged(table: RawTable) -> pd.DataFrame:
    """The frame with each name that spans rows repeated on them, as long as another follows it."""
    body, spanned = table.body.copy(), True
    labels = next((c for c in body if not table.is_text(c)), len(body.columns))
    for column in range(labels - 1):
        role = role_of(table.headers[column])
        spanned &= body[column].eq("")
        if body[column].iloc[0] and not (role and role[0] == "mix"):
            above = body[column].mask(body[column].eq("")).ffill()
            body[column] = body[column].mask(spanned, above)
    return body.set_axis(table.headers, axis=1)


def _sections(labels: pd.Series, alone: pd.Series, title: str) -> pd.Series | None:
    """The heading over each row, such as `Zero-shot`, if a label comes under several headings."""
    names = [name for name in labels[alone].unique() if name[0] != "#" and not is_language(name)]
    if not names:
        return None
    sections = labels.where(alone & labels.isin(names)).ffill().fillna(title or "first")
    spread = sections[~alone].groupby(labels[~alone]).nunique()
    return sections if (spread > 1).any() else None


def _header_position(top: list[list[str]], options: Options) -> int:
    """The first row that reads as a header, for choice one that is as wide as the table."""
    widths = [sum(map(bool, row)) for row in top]
    usual = int(np.median(widths))
    rows = [i for i, row in enumerate(top) if widths[i] >= min(2, usual) and row[0][:2] != "# "]
    rows.sort(key=lambda i: widths[i] < usual - 1)
    # No header comes after the scores, whatever a row such as `oromo,nan,nan` looks like.
    early = takewhile(lambda i: not _has_scores(top[i]), rows)
    return next((i for i in early if _is_header(top[i], top, options)), rows[0] if rows else 0)


def _has_scores(row: list[str]) -> bool:
    """Whether a row has a language and ends in a number."""
    last = next(filter(None, reversed(row)))
    return bool(re.fullmatch(r"[\d.,]+%?", last)) and any(map(_is_label, row[:200]))


def _is_header(row: list[str], top: list[list[str]], options: Options) -> bool:
    cells = [cell for cell in row if cell][:200]
    named = {name.casefold() for names in options.columns.values() for name in as_list(names)}
    if any(cell.casefold() in named for cell in cells):
        return True
    roles = {role[0] for role in map(role_of, cells) if role}
    rest = [cell for cell in cells if not role_of(cell)]
    if "score" in roles or ("target" in roles and len(cells) != 2):
        return True
    languages = [cell for cell in rest if heading(cell, options.languages).language]
    if "target" in roles:  # Unless it is a title such as "Language, English".
        return all(len(cell) < 4 for cell in languages)
    if len(languages) < max(1, len(cells) / 4) or _read(rest)["value"].notna().any():
        return False
    # In a column of languages, this is a row whose score is missing or mistyped.
    column = [other[row.index(languages[-1])] for other in top if other is not row]
    return sum(map(is_target, column)) < len(column) / 2 or not column


def _header_rows(top: list[list[str]], at: int) -> tuple[int, int]:
    """The header's first row and the row after it. It has two if the lower needs the upper.

    That is where both have words over the numbers, and the lower repeats its own or has metrics.
    """
    for upper in (at, at - 1):
        if upper < 0 or upper + 2 >= len(top):
            continue
        scored = _read(top[upper + 2])["value"].notna().to_numpy()
        groups, names = (np.array(top[row], object)[scored] for row in (upper, upper + 1))
        groups, names = list(filter(None, groups)), list(filter(None, names))
        if not groups or len(names) < 2 or not _read(names)["unreadable"].all():
            continue
        spans = len(set(groups)) < len(names)
        if (spans and len(set(names)) < len(names) and len(set(groups)) > 1) or any(
            all(map(names_metric, row)) for row in (groups, names)
        ):
            return upper, upper + 2
    return at, at + 1


def _joined(upper: list[str], lower: list[str], name: str) -> list[str]:
    """Two header rows as one. A group reaches right, up to the next cell of the upper row."""
    headers, group, outside = [], "", set()
    for above, below in zip(upper, lower, strict=True):
        group = (above or group) if below else ""
        if not group:
            outside.add(below)
        elif below in outside:
            raise InputError(
                f"{name}: write {group!r} over the first of the columns that it spans."
            )
        is_alone = above == below or (role_of(below) or "-")[0] == "model"
        parts = [below] if is_alone else [above or group, below]
        headers.append(LEVELS.join(filter(None, parts)))
    return headers


def _is_label(cell: str) -> bool:
    return is_language(cell) and not role_of(cell)


def _read(cells: pd.DataFrame | pd.Series | list[str]) -> pd.DataFrame:
    return values.numbers(pd.Series(np.asarray(cells, object).ravel(), dtype=object))
