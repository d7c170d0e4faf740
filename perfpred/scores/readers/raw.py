"""The one type for a table that is not yet validated."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.languages import is_language
from perfpred.scores import values
from perfpred.scores.options import Options, as_list
from perfpred.scores.readers.headers import ROLES, VAGUE, heading, is_summary, role_of
from perfpred.scores.rows import listed

TITLE_ROWS = 50

_NUMBER = re.compile(r"[\d.,]+%?")
_ZERO_SHOT = re.compile(r"(zero|0)[-_ ]?shot", re.IGNORECASE)


class NotScores(InputError):
    """A table or file that has the shape of no score table."""


@dataclass(frozen=True)
class RawTable:
    """Cells as the user wrote them, under their headers, with the file's row numbers as the index.

    A reader turns one in any layout into one in the long form, whose headers are the columns that
    `build_table` takes. `title` is the text above the header. `meanings` are the languages that
    the file itself gives for its spellings. `profile` is that of `ScoreTable`.
    """

    frame: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    profile: str | None = None
    title: str = ""

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> "RawTable":
        """The table of a data frame. An index of names counts as a column."""
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            names = [level or "" for level in frame.index.names]
            frame = frame.reset_index(names=names, allow_duplicates=True)
        headers = [
            " ".join(map(values.tidy, header)) if isinstance(header, tuple) else values.tidy(header)
            for header in frame.columns
        ]
        headers = ["" if header.startswith("Unnamed: ") else header.strip() for header in headers]
        return cls(frame.set_axis(headers, axis=1).set_axis(range(1, len(frame) + 1)), name)

    @classmethod
    def from_grid(cls, grid: pd.DataFrame, name: str, options: Options) -> "RawTable":
        """The table in a grid of text, less titles, empty rows, comments and repeated headers."""
        filled = grid.ne("")
        grid = grid.loc[filled.any(axis=1), filled.any()]
        if grid.empty:
            raise NotScores(f"{name} is empty. Give a table with a header and rows.")
        grid = grid.set_axis(range(grid.shape[1]), axis=1)
        top = [list(map(values.tidy, row)) for row in grid.head(TITLE_ROWS).to_numpy()]
        at = _header_position(top, options)
        headers, body = top[at], grid.iloc[at + 1 :]
        remark = body[0].str.startswith("# ")
        remark[remark] = values.numbers(body[remark].iloc[:, -1])["value"].isna()
        repeated = body[0] == grid.iloc[at, 0]
        repeated[repeated] = body[repeated].eq(grid.iloc[at]).all(axis=1)
        title, sections = " ".join(cell for row in top[:at] for cell in row if cell), None
        if sum(map(bool, headers)) > 1:
            alone = body[1].eq("") & body.iloc[:, 2:].eq("").all(axis=1)
            remark[alone] = body.loc[alone, 0].str.contains(r"^#|: \D| \S+ \S+ \S+ ")
            sections = _sections(body.loc[~repeated, 0], alone[~repeated], title)
            remark |= alone & (sections is not None)
        skipped = [*grid.index[:at], *body.index[remark | repeated]]
        notes = [f"Left out text around the table of {name}: row {listed(skipped)}."]
        frame = body[~(remark | repeated)].set_axis(headers, axis=1)
        table = cls(frame, name, tuple(notes if skipped else ()), title=title)
        if _NUMBER.fullmatch(headers[-1]) and any(map(_is_label, headers[:-1])):
            raise InputError(f"{name}, row {grid.index[at]}: add a header, such as target,score.")
        last = len(headers) - 1
        if not headers[last] and table.is_numeric(last):
            raise InputError(
                f"{name}, row {table.body[last].ne('').idxmax()}: it has more cells than the "
                "header. Give each column a header, and quote a cell that has a comma."
            )
        if sections is None:
            return table
        return replace(
            table, frame=pd.concat([frame, sections[frame.index].rename("section")], axis=1)
        )

    @cached_property
    def headers(self) -> list[str]:
        """The header of each column. They may be blank or repeated, so columns go by position."""
        return list(self.frame.columns)

    @cached_property
    def body(self) -> pd.DataFrame:
        """The cells, with a column per position."""
        return self.frame.set_axis(range(len(self.headers)), axis=1)

    def text(self, column: int) -> pd.Series:
        """A column as trimmed text."""
        return values.each(self.body[column])

    def label(self, column: int) -> str:
        """What to call a column in a message."""
        return self.headers[column] or f"column {column + 1}"

    @cached_property
    def _sample(self) -> pd.DataFrame:
        """Per column, how many `numbers` and how many `words` an even sample of the rows has."""
        sample = self.body.iloc[:: max(1, len(self.body) // 500)].to_numpy(dtype=object)
        read = values.numbers(pd.Series(sample.ravel(), dtype=object))
        found = {"numbers": read["value"].notna(), "words": read["unreadable"]}
        return pd.DataFrame(
            {k: v.to_numpy().reshape(sample.shape).sum(0) for k, v in found.items()}
        )

    def is_numeric(self, column: int) -> bool:
        """Whether a column has numbers, and no more words than numbers."""
        return self._sample.at[column, "numbers"] >= max(1, self._sample.at[column, "words"])

    def is_text(self, column: int) -> bool:
        """Whether a column has more words than numbers."""
        return self._sample.at[column, "words"] > self._sample.at[column, "numbers"]

    def holds_languages(self, column: int, meanings: Mapping[str, str]) -> bool:
        """Whether most names in a column are languages, or mixes of them."""
        names = [name for name in self.text(column).unique()[:200] if name and not is_summary(name)]
        pivots = [re.split(r" ?[:=] ?\d[\d.]*k?(?:$|[,; ])", name)[0] for name in names]
        return sum(name in meanings or is_language(name) for name in pivots) > len(names) / 2

    def is_index(self, column: int) -> bool:
        """Whether a column only numbers the rows, as one named `id` or `No` may."""
        if self.headers[column].lower() not in ("", "id", "no", "no.", "#", "index"):
            return False
        numbers = values.numbers(self.body[column])["value"].dropna().to_numpy()
        return len(numbers) > 0 and (
            not self.headers[column] or (numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
        )

    def roles(self, options: Options) -> dict[str, list[int]]:
        """The columns of each role: those that the options name, else those with its headers."""
        roles = {role: self._named(role, as_list(names)) for role, names in options.columns.items()}
        taken = {column for columns in roles.values() for column in columns}
        found: dict[str, dict[int, list[int]]] = {}
        for column, header in enumerate(self.headers):
            usual = role_of(header)
            if header.lower() in VAGUE and not self.holds_languages(column, options.languages):
                continue
            if usual and usual[0] == "shots" and any(map(_ZERO_SHOT.fullmatch, self.headers)):
                continue  # Then `Few-shot` heads scores too.
            if usual and usual[0] not in roles and column not in taken:
                found.setdefault(usual[0], {}).setdefault(usual[1], []).append(column)
        return roles | {role: ranked[min(ranked)] for role, ranked in found.items()}

    def joined(self, columns: list[int]) -> pd.Series:
        """The text of several columns as one."""
        text = self.text(columns[0])
        for column in columns[1:]:
            text = values.each(text.astype(str) + " " + self.text(column).astype(str))
        return text

    def _named(self, role: str, names: list[str]) -> list[int]:
        if role not in ROLES:
            raise unknown("role of a column", role, ROLES)
        positions = {header.casefold(): i for i, header in reversed(list(enumerate(self.headers)))}
        for name in names:
            if name.casefold() not in positions:
                raise InputError(f"{self.name}: {unknown('column', name, self.headers)}")
        return [positions[name.casefold()] for name in names]


def _sections(labels: pd.Series, alone: pd.Series, title: str) -> pd.Series | None:
    """The heading over each row, such as `Zero-shot`, if a label comes under several headings."""
    names = [name for name in labels[alone].unique() if name[0] != "#" and not is_language(name)]
    if not names:
        return None
    sections = labels.where(alone & labels.isin(names)).ffill().fillna(title or "first")
    spread = sections[~alone].groupby(labels[~alone]).nunique()
    return sections if (spread > 1).any() else None


def _is_label(cell: str) -> bool:
    return is_language(cell) and not role_of(cell)


def _header_position(top: list[list[str]], options: Options) -> int:
    """The first row that reads as a header, for choice one that is as wide as the table."""
    widths = [sum(map(bool, row)) for row in top]
    usual = int(np.median(widths))
    rows = [i for i, row in enumerate(top) if widths[i] >= min(2, usual) and row[0][:2] != "# "]
    rows.sort(key=lambda i: widths[i] < usual - 1)
    return next((i for i in rows if _is_header(top[i], options)), rows[0] if rows else 0)


def _is_header(row: list[str], options: Options) -> bool:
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
    has_numbers = values.numbers(pd.Series(rest, dtype=object))["value"].notna().any()
    return len(languages) >= max(1, len(cells) / 4) and not has_numbers
