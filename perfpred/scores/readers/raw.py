"""The one type for a table that is not yet validated."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.scores import values
from perfpred.scores.options import Options, as_list
from perfpred.scores.pairs import is_obscure
from perfpred.scores.readers.headers import FEW, ROLES, VAGUE, is_summary, is_target, role_of

_ZERO_SHOT = re.compile(r"(zero|0)[-_ ]?shot", re.IGNORECASE)


class NotScores(InputError):
    """A table or file that has the shape of no score table."""


@dataclass(frozen=True)
class RawTable:
    """Cells as the user wrote them, under their headers, with the file's row numbers as the index.

    A reader turns one in any layout into one in the long form, whose headers are the columns that
    `build_table` takes. `title` is the text above the header, and `headings` are those above the
    table's own, the nearest first. `meanings` are the languages that the file itself gives for its
    spellings. `profile` is that of `ScoreTable`.
    """

    frame: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    profile: str | None = None
    title: str = ""
    headings: tuple[str, ...] = ()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> RawTable:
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
        """Per column, the cells with `numbers`, `several` and `words` in an even sample of rows."""
        sample = self.body.iloc[:: max(1, len(self.body) // 500)].to_numpy(dtype=object)
        cells = pd.Series(sample.ravel(), dtype=object)
        read = values.numbers(cells)
        several = cells.isin(
            [c for c in cells[read["unreadable"]].astype(str).unique() if values.SEVERAL.match(c)]
        )
        found = {
            "numbers": read["value"].notna() | several,
            "words": read["unreadable"] & ~several,
            "several": several,
        }
        return pd.DataFrame(
            {k: v.to_numpy().reshape(sample.shape).sum(0) for k, v in found.items()}
        )

    @property
    def has_several(self) -> bool:
        """Whether cells hold several scores, as `83.5 / 72.2` does."""
        return bool(self._sample["several"].any())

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
        found = [name for name in pivots if name in meanings or is_target(name)]
        if {name.lower() for name in names} <= {"yes", "no"} and len(self.body) > 1:
            return False
        # Words such as `dev`, `gen` and `new` are codes too, and come again and again.
        if len(found) < FEW and all(is_obscure(name) and name not in meanings for name in found):
            return len(found) == len(self.body) > 1
        return len(found) > len(names) / 2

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
            if usual and usual[0] == "target" and self.is_numeric(column):
                continue  # `Languages` or `#langs` counts them.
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
