"""The named tables: public ones, fetched on first use, and our own, which are bundled."""

import csv
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from pathlib import Path

import pandas as pd

from perfpred.downloads import PublicFile, bundled_folder


@dataclass(frozen=True)
class Entry:
    """A table of `catalogue.toml`, with what its file leaves unsaid.

    A public table without a `sha256` is the files of `catalogue-files.csv` that match its `path`.
    `column` holds the scores where the file has several. `choices` is the number of answers that
    a question has.

    `corpus` is the text under it, which tables of several sources may share. The prior's library
    takes every task and the default metric, unless `library_task` or `library_metrics` name others.
    """

    path: str
    shape: str
    licence: str = "as perfpred"
    citation: str = "Measured by perfpred on SIB-200 (Adelani et al. 2024)"
    source: str = ""
    repository: str = ""
    commit: str = ""
    sha256: str = ""
    model: str = ""
    task: str = ""
    metric: str = ""
    column: str = ""
    choices: int | None = None
    profile: str | None = None
    corpus: str = ""
    library_task: str = ""
    library_metrics: Sequence[str] = ()

    @property
    def facts(self) -> dict[str, object]:
        """The columns to give each of the table's raw rows."""
        chance = 1 / self.choices if self.choices else 0
        facts = {"model": self.model, "task": self.task, "metric": self.metric, "chance": chance}
        return {column: value for column, value in facts.items() if value}

    def fetch(self) -> list[Path]:
        """The table's files, downloaded first if need be. A bundled one may be a folder."""
        if not self.source:
            return [bundled_folder() / self.path]
        listed = {self.path: self.sha256} if self.sha256 else _checksums(self.source, self.path)
        return [PublicFile(self.repository, self.commit, *file).fetch() for file in listed.items()]


def _checksums(source: str, pattern: str) -> dict[str, str]:
    lines = (files(__package__) / "catalogue-files.csv").read_text(encoding="utf-8").splitlines()
    return {
        file["path"]: file["sha256"]
        for file in csv.DictReader(lines)
        if file["source"] == source and fnmatchcase(file["path"], pattern)
    }


@cache
def entries() -> dict[str, Entry]:
    """Each table by name."""
    listing = tomllib.loads((files(__package__) / "catalogue.toml").read_text(encoding="utf-8"))
    return {
        name: Entry(**listing["sources"].get(table.get("source", ""), {}), **table)
        for name, table in listing["tables"].items()
    }


def datasets() -> pd.DataFrame:
    """Each table's name, shape, profile, source, licence and citation. Nothing is downloaded."""
    rows = [
        (name, e.shape, e.profile or "", e.repository or "bundled", e.licence, e.citation)
        for name, e in entries().items()
    ]
    return pd.DataFrame(rows, columns=["name", "shape", "profile", "source", "licence", "citation"])
