"""The named tables: public ones, fetched on first use, and our own, which are bundled."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import pandas as pd

from perfpred.downloads import PublicFile, bundled_folder


@dataclass(frozen=True)
class Entry:
    """A table of `catalogue.toml`, with what its file leaves unsaid.

    `column` holds the scores where the file has several. `choices` is the number of answers that
    a question has.
    """

    path: str
    shape: str
    licence: str = "as perfpred"
    citation: str = "Measured by perfpred on SIB-200 (Adelani et al. 2024)"
    repository: str = ""
    commit: str = ""
    sha256: str = ""
    model: str = ""
    task: str = ""
    metric: str = ""
    column: str = ""
    choices: int | None = None
    profile: str | None = None

    @property
    def facts(self) -> dict[str, object]:
        """The columns to give each of the table's raw rows."""
        chance = 1 / self.choices if self.choices else 0
        facts = {"model": self.model, "task": self.task, "metric": self.metric, "chance": chance}
        return {column: value for column, value in facts.items() if value}

    def fetch(self) -> Path:
        """The table's file or folder, downloaded first if need be."""
        if self.repository:
            return PublicFile(self.repository, self.commit, self.path, self.sha256).fetch()
        return bundled_folder() / self.path


@cache
def entries() -> dict[str, Entry]:
    """Each table by name."""
    listing = tomllib.loads((files(__package__) / "catalogue.toml").read_text(encoding="utf-8"))
    return {
        name: Entry(**listing["sources"].get(table.pop("source", ""), {}), **table)
        for name, table in listing["tables"].items()
    }


def datasets() -> pd.DataFrame:
    """Each table's name, shape, profile, source, licence and citation. Nothing is downloaded."""
    rows = [
        (name, e.shape, e.profile or "", e.repository or "bundled", e.licence, e.citation)
        for name, e in entries().items()
    ]
    return pd.DataFrame(rows, columns=["name", "shape", "profile", "source", "licence", "citation"])
