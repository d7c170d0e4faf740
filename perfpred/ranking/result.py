"""A ranking, and its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.files import write_csv, write_text
from perfpred.outputs import RANKING
from perfpred.ranking.export import to_latex, to_markdown, to_text
from perfpred.ranking.significance import Friedman, find_cliques
from perfpred.scores import Metric
from perfpred.scores.rows import listed

VIEWS = {
    "overall": "overall",
    "language": "by_language",
    "group": "by_group",
    "checkpoint": "by_checkpoint",
    "pair": "pairs",
    "cell": "cells",
}
"""The name of each table of a ranking, and the attribute that holds it."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Models by average rank. A rank of 1 is the best, so lower is better throughout.

    - `overall`, best first: `place`, `model`, `average_rank`, its interval from `lower` to `upper`
      (missing on fewer than five units), `covered` (how many of the `possible` observations the
      model was run on) and `predicted` (how many of its ranked scores are predictions).
    - `cells`: `task`, `mix`, `language`, `checkpoint`, `group`, `model`, `score` (on the input's
      scale), `rank` and `predicted`, for each of the shared `observations`.
    - `pairs`: `model`, the `other` below it, the units that the first `wins` and its `losses`,
      `p_value`, `p_holm` and `significant`.
    - `by_checkpoint`: as `by_language`, with intervals, for the recipes in training order.

    On request, tables of ranks also have `normalised`. `data` is the score table's hash, and
    `metrics` has the metric of each ranked task.
    """

    overall: pd.DataFrame
    cells: pd.DataFrame = field(repr=False)
    pairs: pd.DataFrame = field(repr=False)
    by_checkpoint: pd.DataFrame = field(repr=False)
    friedman: Friedman | None
    observations: int
    possible: int
    ties: str
    weigh: str
    confidence: float
    seed: int
    data: str
    metrics: Mapping[str, Metric] = field(repr=False)

    @cached_property
    def by_language(self) -> pd.DataFrame:
        """`language`, `model`, `average_rank`, `observations` and `predicted`, best first."""
        return self._by("language")

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """As `by_language`, for each `group` of tasks."""
        return self._by("group")

    @cached_property
    def cliques(self) -> list[list[str]]:
        """The runs of neighbouring models that the tests cannot tell apart."""
        return find_cliques(list(self.overall["model"]), self.pairs)

    @property
    def direction(self) -> str:
        """A sentence on which way each metric was ranked."""
        ways = sorted({(metric.direction, metric.name) for metric in self.metrics.values()})
        parts = (
            f"{way} for {listed(name for _, name in names)}"
            for way, names in groupby(ways, itemgetter(0))
        )
        return f"In the scores, {'; '.join(parts)}."

    @property
    def verdict(self) -> str:
        """A sentence on whether the first model's lead over the second is real."""
        top = self.pairs.iloc[0]
        evidence = f"{top.wins:,} won, {top.losses:,} lost; corrected p = {top.p_holm:.2g}"
        if top.significant and top.losses > top.wins:
            return f"{top.model} comes first, but loses to {top.other} head to head ({evidence})."
        if self.overall["place"][1] == 1:
            return f"{top.model} and {top.other} share first place ({evidence})."
        judged = "significant" if top.significant else "not significant"
        return f"The lead of {top.model} over {top.other} is {judged} ({evidence})."

    def table(self, by: str = "overall") -> pd.DataFrame:
        """One of the `VIEWS` for reading: without columns that have nothing to say."""
        if by not in VIEWS:
            raise unknown("table", by, VIEWS)
        frame = getattr(self, VIEWS[by])
        if frame.empty:
            raise InputError(
                "No checkpoint is shared by all recipes. Name the models NAME@CHECKPOINT, and "
                "choose at least two recipes with --only-model."
            )
        if by == "overall":
            frame = frame.assign(covered=[f"{n} of {self.possible}" for n in frame["covered"]])
        optional = frame.columns.intersection(["task", "mix", "checkpoint", "group", "predicted"])
        return frame.drop(columns=[name for name in optional if not frame[name].astype(bool).any()])

    def to_text(self, by: str = "overall") -> str:
        """A table for a terminal."""
        return to_text(self.table(by))

    def to_markdown(self, by: str = "overall") -> str:
        """A table as Markdown."""
        return to_markdown(self.table(by))

    def to_latex(self, by: str = "overall") -> str:
        """A table as a LaTeX `tabular`, for the booktabs package."""
        return to_latex(self.table(by))

    def write(self, path: str | Path, by: str = "overall") -> None:
        """Write a table in the form that the file's ending names: `.md`, `.csv` or `.tex`."""
        ending = Path(path).suffix.lower()
        if ending not in (".csv", ".md", ".tex"):
            raise InputError(f"Cannot tell the form of {path}. End its name in .md, .csv or .tex.")
        with RANKING.write(path) as scratch:
            if ending == ".csv":
                write_csv(scratch, self.overall if by == "overall" else self.table(by))
            else:
                write_text(scratch, self.to_markdown(by) if ending == ".md" else self.to_latex(by))

    def _by(self, column: str) -> pd.DataFrame:
        cells = self.cells.rename(columns={"rank": "average_rank"}).assign(observations=1)
        how = {"average_rank": "mean", "observations": "sum", "predicted": "sum"}
        how |= {"normalised": "mean"} if "normalised" in cells else {}
        if self.weigh == "languages" and column != "language":
            cells = cells.groupby([column, "language", "model"], as_index=False).agg(how)
        frame = cells.groupby([column, "model"], as_index=False).agg(how)
        return frame.sort_values([column, "average_rank", "model"], ignore_index=True)
