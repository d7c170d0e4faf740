"""Say what a prediction rests on: the kind of query, and what lies outside the data."""

from enum import IntEnum

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.features import Profile, language_facts
from perfpred.protocols import Fold, split
from perfpred.scores.matrix import Mask, Positions, ScoreMatrix, amounts
from perfpred.scores.mixes import split_mix

UNDETERMINED = "und_Zzzz"
USUALLY_NONE = 0.25
"""Past this share of targets without text, held-out languages already show what that costs."""


class Kind(IntEnum):
    """How much the table knows about a cell. Each kind has its own held-out errors."""

    MEASURED = 0
    MISSING_CELL = 1
    PARTLY_RUN = 2
    NEW_MIX = 3
    NEW_PIVOT = 4
    NEW_MODEL = 5
    FEW_SCORES = 6
    NEW_LANGUAGE = 7
    TEXTLESS = 8
    """A new language that lacks the text which the profile has for most of the known ones."""

    @property
    def label(self) -> str:
        """The words that start a prediction's `basis`."""
        if self is Kind.TEXTLESS:
            return "new language; no text in the profile"
        return self.name.lower().replace("_", " ")

    @property
    def unseen(self) -> bool:
        """Whether the target has no score at all."""
        return self >= Kind.NEW_LANGUAGE

    @property
    def by_language(self) -> bool:
        """Whether it is the target, rather than the run or the cell, that is little known."""
        return self.unseen or self is Kind.FEW_SCORES

    @property
    def held_out(self) -> "Kind":
        """The kind whose errors serve: a rerun is no further off than a missing cell."""
        return Kind.MISSING_CELL if self is Kind.MEASURED else self

    def cases(self, runs: Positions, targets: Positions) -> Positions:
        """Label cells so that those whose errors move together under this kind share a label."""
        if self.by_language:
            return targets
        return np.arange(len(runs)) if self is Kind.MISSING_CELL else runs

    def allows(self, run_known: Mask, target_known: Mask) -> Mask:
        """Which cells still have what this kind takes as known."""
        needs_run = self in (Kind.MISSING_CELL, Kind.PARTLY_RUN)
        return (target_known | self.unseen) & (run_known | (not needs_run))


def thin(counts: npt.NDArray[np.integer]) -> Mask:
    """Which runs, or which targets, have less than half the scores of a well-covered one."""
    third = np.sort(counts)[::-1][min(2, (len(counts) - 1) // 2)]
    # Weighing by the counts keeps a crowd of sparse ones from setting the standard.
    usual = np.quantile(counts, 0.75, weights=counts, method="inverted_cdf")
    return counts < min(max(usual, 5), third) / 2


def textless(matrix: ScoreMatrix, keys: list[str], profile: Profile) -> Mask:
    """Which languages have no text in the profile, if most of the matrix's targets do."""
    lacking = profile.describe([*matrix.targets, *keys])["types"].isna().to_numpy()
    known = len(matrix.targets)
    return lacking[known:] & (lacking[:known].mean() < USUALLY_NONE)


def kinds_of(matrix: ScoreMatrix, cells: pd.DataFrame, profile: Profile) -> npt.NDArray[np.int8]:
    """The `Kind` of each cell; where several apply, the one that knows least."""
    run, target = matrix.locate(cells)
    known = matrix.known
    mix, mixes = pd.factorize(cells["mix"])
    pivots = set(matrix.table.pivots)
    foreign = np.array([not pivots.issuperset(split_mix(text)) for text in mixes])[mix]
    language, languages = pd.factorize(cells["target"])
    cases = {
        Kind.TEXTLESS: (target < 0) & textless(matrix, list(languages), profile)[language],
        Kind.NEW_LANGUAGE: target < 0,
        Kind.MEASURED: (run >= 0) & known[run, target] & ~foreign,
        Kind.FEW_SCORES: thin(known.sum(axis=0))[target],
        Kind.NEW_PIVOT: foreign,
        Kind.NEW_MIX if matrix.run_column == "mix" else Kind.NEW_MODEL: run < 0,
        Kind.PARTLY_RUN: thin(known.sum(axis=1))[run],
    }
    return np.select(list(cases.values()), list(cases), Kind.MISSING_CELL).astype(np.int8)


def possible_kinds(matrix: ScoreMatrix, profile: Profile) -> list[Kind]:
    """The kinds that a query about this matrix's own models can have."""
    known = matrix.known
    possible = {
        Kind.MEASURED: True,
        Kind.MISSING_CELL: not known.all(),
        Kind.PARTLY_RUN: thin(known.sum(axis=1)).any(),
        Kind.NEW_MIX: matrix.run_column == "mix" and matrix.table.kind == "mixes",
        Kind.NEW_PIVOT: matrix.run_column == "mix",
        Kind.FEW_SCORES: thin(known.sum(axis=0)).any(),
        Kind.NEW_LANGUAGE: True,
        Kind.TEXTLESS: textless(matrix, [UNDETERMINED], profile).item(),
    }
    return [kind for kind, occurs in possible.items() if occurs]


def matching_folds(matrix: ScoreMatrix, kind: Kind, count: int, *, seed: int) -> list[Fold]:
    """About `count` folds of a matrix whose held-out cells are queries of this kind."""
    if kind in (Kind.PARTLY_RUN, Kind.FEW_SCORES):
        name, axis = ("model-known", 1) if kind is Kind.PARTLY_RUN else ("language-known", 0)
        counts = matrix.known.sum(axis=axis)
        protocol = f"{name}:{np.median(counts[thin(counts)]):.0f}"
    else:
        protocol = {
            Kind.MISSING_CELL: f"e1:{count}",
            Kind.NEW_MIX: f"mixes:{count}",
            Kind.NEW_PIVOT: f"pivots:{count}",
            Kind.NEW_MODEL: "model-known:0",
            Kind.NEW_LANGUAGE: f"e2-loose:{count}",
            Kind.TEXTLESS: f"e2-loose:{count}",
        }[kind]
    return list(split(matrix.table, protocol, seed=seed).folds)


def outside_sizes(matrix: ScoreMatrix, mixes: list[str]) -> Mask:
    """Which mixes have a total, or an amount in a pivot, beyond those of the matrix's mixes."""
    if matrix.table.kind != "mixes":
        return np.zeros(len(mixes), bool)
    seen, asked = amounts(list(matrix.table.mixes)), amounts(mixes)
    most = seen.max().reindex(asked.columns, fill_value=seen.to_numpy().max())
    totals = seen.sum(axis=1)
    within = asked.sum(axis=1).between(totals.min(), totals.max()) & (asked <= most).all(axis=1)
    return ~within.to_numpy()


def cautions(matrix: ScoreMatrix, cells: pd.DataFrame, profile: Profile) -> dict[str, Mask]:
    """Each remark that a `basis` can carry, with the cells to which it applies."""
    target, targets = pd.factorize(cells["target"])
    mix, mixes = pd.factorize(cells["mix"])
    outside = profile.describe(list(targets))["pretrained"].to_numpy() == 0
    undescribed = language_facts(list(targets))["syntax_source"].isna().to_numpy()
    return {
        "outside pre-training": outside[target],
        "no typology": undescribed[target],
        "outside the sizes seen": outside_sizes(matrix, list(mixes))[mix],
    }
