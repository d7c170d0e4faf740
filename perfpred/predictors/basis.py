"""Say what a prediction rests on: the kind of query, and what lies outside the data."""

from enum import IntEnum

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.features import Profile, language_facts
from perfpred.features.matrix import amounts
from perfpred.predictors.sheets import Positions, Sheet
from perfpred.protocols import Fold, Mask, split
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

    def cases(self, runs: Positions, targets: Positions) -> Positions:
        """Label cells so that those whose errors move together under this kind share a label."""
        if self.by_language:
            return targets
        return np.arange(len(runs)) if self is Kind.MISSING_CELL else runs

    def allows(self, runs: Positions, targets: Positions) -> Mask:
        """Which cells still have what this kind takes as known; -1 marks what has no score."""
        needs_run = self in (Kind.MISSING_CELL, Kind.PARTLY_RUN)
        return ((targets >= 0) | self.unseen) & ((runs >= 0) | (not needs_run))


def thin(counts: npt.NDArray[np.integer]) -> Mask:
    """Which runs, or which targets, have less than half the scores of a well-covered one."""
    third = np.sort(counts)[::-1][min(2, (len(counts) - 1) // 2)]
    # Weighing by the counts keeps a crowd of sparse ones from setting the standard.
    usual = np.quantile(counts, 0.75, weights=counts, method="inverted_cdf")
    return counts < min(max(usual, 5), third) / 2


def textless(sheet: Sheet, keys: list[str], profile: Profile) -> Mask:
    """Which languages have no text in the profile, if most of the sheet's targets do."""
    lacking = profile.describe([*sheet.targets, *keys])["types"].isna().to_numpy()
    known = len(sheet.targets)
    return lacking[known:] & (lacking[:known].mean() < USUALLY_NONE)


def kinds_of(sheet: Sheet, cells: pd.DataFrame, profile: Profile) -> npt.NDArray[np.int8]:
    """The `Kind` of each cell; where several apply, the one that knows least."""
    run, target = sheet.locate(cells)
    known = ~np.isnan(sheet.scores)
    mix, mixes = pd.factorize(cells["mix"])
    pivots = set(sheet.table.pivots)
    foreign = np.array([not pivots.issuperset(split_mix(text)) for text in mixes])[mix]
    language, languages = pd.factorize(cells["target"])
    cases = {
        Kind.TEXTLESS: (target < 0) & textless(sheet, list(languages), profile)[language],
        Kind.NEW_LANGUAGE: target < 0,
        Kind.MEASURED: (run >= 0) & known[run, target] & ~foreign,
        Kind.FEW_SCORES: thin(known.sum(axis=0))[target],
        Kind.NEW_PIVOT: foreign,
        Kind.NEW_MIX if sheet.run_column == "mix" else Kind.NEW_MODEL: run < 0,
        Kind.PARTLY_RUN: thin(known.sum(axis=1))[run],
    }
    return np.select(list(cases.values()), list(cases), Kind.MISSING_CELL).astype(np.int8)


def possible_kinds(sheet: Sheet, profile: Profile) -> list[Kind]:
    """The kinds that a query about this sheet's own models can have."""
    known = ~np.isnan(sheet.scores)
    possible = {
        Kind.MISSING_CELL: True,
        Kind.PARTLY_RUN: thin(known.sum(axis=1)).any(),
        Kind.NEW_MIX: sheet.run_column == "mix" and sheet.table.kind == "mixes",
        Kind.NEW_PIVOT: sheet.run_column == "mix",
        Kind.FEW_SCORES: thin(known.sum(axis=0)).any(),
        Kind.NEW_LANGUAGE: True,
        Kind.TEXTLESS: textless(sheet, [UNDETERMINED], profile).item(),
    }
    return [kind for kind, occurs in possible.items() if occurs]


def matching_folds(sheet: Sheet, kind: Kind, count: int, *, seed: int) -> list[Fold]:
    """About `count` folds of a sheet whose held-out cells are queries of this kind."""
    if kind in (Kind.PARTLY_RUN, Kind.FEW_SCORES):
        name, axis = ("model-known", 1) if kind is Kind.PARTLY_RUN else ("language-known", 0)
        counts = (~np.isnan(sheet.scores)).sum(axis=axis)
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
    return list(split(sheet.table, protocol, seed=seed).folds)


def outside_sizes(sheet: Sheet, mixes: list[str]) -> Mask:
    """Which mixes have a total, or an amount in a pivot, beyond those of the sheet's mixes."""
    if sheet.table.kind != "mixes":
        return np.zeros(len(mixes), bool)
    seen, asked = amounts(list(sheet.table.mixes)), amounts(mixes)
    most = seen.max().reindex(asked.columns, fill_value=seen.to_numpy().max())
    totals = seen.sum(axis=1)
    within = asked.sum(axis=1).between(totals.min(), totals.max()) & (asked <= most).all(axis=1)
    return ~within.to_numpy()


def cautions(sheet: Sheet, cells: pd.DataFrame, profile: Profile) -> dict[str, Mask]:
    """Each remark that a `basis` can carry, with the cells to which it applies."""
    target, targets = pd.factorize(cells["target"])
    mix, mixes = pd.factorize(cells["mix"])
    outside = profile.describe(list(targets))["pretrained"].to_numpy() == 0
    undescribed = language_facts(list(targets))["syntax_source"].isna().to_numpy()
    return {
        "outside pre-training": outside[target],
        "no typology": undescribed[target],
        "outside the sizes seen": outside_sizes(sheet, list(mixes))[mix],
    }
