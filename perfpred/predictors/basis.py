"""Say what a prediction rests on: the kind of query, and what lies outside the data."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.features import Profile, language_facts
from perfpred.protocols import Fold, split
from perfpred.scores.matrix import Floats, Mask, Positions, ScoreMatrix, amounts, without_variety
from perfpred.scores.mixes import split_mix

UNDETERMINED = "und_Zzzz"
USUALLY_NONE = 0.25
"""Past this share of targets without text, held-out languages already show what that costs."""

LARGER, BEYOND_CHANCE = 0.8, 2.5
"""A run has only begun its task if a language that it has is this often larger than one that it
lacks, and a random choice would be this many standard deviations from that."""

FEW, FEW_LARGER, FEWEST_LACKING = 2, 0.95, 6
"""So few languages cannot beat chance. They must be the very largest, of enough others."""


class Kind(IntEnum):
    """How much the table knows about a cell. Each kind has its own held-out errors."""

    MEASURED = 0
    MISSING_CELL = 1
    PARTLY_RUN = 2
    NEW_MIX = 3
    NEW_PIVOT = 4
    NEW_MODEL = 5
    NEW_TASK = 6
    """The model has scores, but none in this task."""
    BEGUN_TASK = 7
    """The model has this task in its larger languages alone."""
    FEW_SCORES = 8
    NEW_LANGUAGE = 9
    TEXTLESS = 10
    """A new language that lacks the text which the profile has for most of the known ones."""
    NEW_TO_TASK = 11
    """A language that the task lacks and another task has."""

    @property
    def label(self) -> str:
        """The words that start a prediction's `basis`."""
        special = {
            Kind.TEXTLESS: "new language; no text in the profile",
            Kind.NEW_TO_TASK: "new language; scored in other tasks",
        }
        return special.get(self, self.name.lower().replace("_", " "))

    @property
    def unseen(self) -> bool:
        """Whether the target has no score at all."""
        return self >= Kind.NEW_LANGUAGE

    @property
    def extrapolates(self) -> bool:
        """Whether the run may have no score in any language as small as the target."""
        return self.unseen or self is Kind.BEGUN_TASK

    @property
    def by_language(self) -> bool:
        """Whether it is the target, rather than the run or the cell, that is little known."""
        return self.unseen or self is Kind.FEW_SCORES

    @property
    def held_out(self) -> Kind:
        """The kind whose errors serve: a rerun is no further off than a missing cell."""
        return Kind.MISSING_CELL if self is Kind.MEASURED else self

    def cases(self, runs: Positions, targets: Positions) -> Positions:
        """Label cells so that those whose errors move together under this kind share a label."""
        if self.by_language:
            return targets
        return np.arange(len(runs)) if self is Kind.MISSING_CELL else runs

    def allows(self, run_known: Mask, target_known: Mask) -> Mask:
        """Which cells still have what this kind takes as known."""
        needs_run = self in (Kind.MISSING_CELL, Kind.PARTLY_RUN, Kind.BEGUN_TASK)
        return (target_known | self.unseen) & (run_known | (not needs_run))


def thin(counts: npt.NDArray[np.integer]) -> Mask:
    """Which runs, or which targets, have less than half the scores of a well-covered one."""
    third = np.sort(counts)[::-1][min(2, (len(counts) - 1) // 2)]
    # Weighing by the counts keeps a crowd of sparse ones from setting the standard.
    usual = np.quantile(counts, 0.75, weights=counts, method="inverted_cdf")
    return counts < min(max(usual, 5), third) / 2


def begun(matrix: ScoreMatrix) -> Mask:
    """Which models have the task's larger languages and lack the smaller (Mann and Whitney)."""
    have, size = matrix.counts[0], len(matrix.targets)
    if matrix.run_column != "model" or (have == size).all():
        return np.zeros(len(have), bool)
    ranks = _size_ranks(tuple(matrix.table.targets))
    (rows, columns), pairs = matrix.places, np.maximum(have * (size - have), 1)
    larger = (np.bincount(rows, ranks[columns]) - have * (have + 1) / 2) / pairs
    clear = (larger >= LARGER) & (larger - 0.5 >= BEYOND_CHANCE * np.sqrt((size + 1) / 12 / pairs))
    return clear | (have <= FEW) & (larger >= FEW_LARGER) & (size - have >= FEWEST_LACKING)


@lru_cache(maxsize=64)
def _size_ranks(keys: tuple[str, ...]) -> Floats:
    return language_facts(list(keys))["web_size"].rank(na_option="top").to_numpy()


def partly_run(matrix: ScoreMatrix) -> Mask:
    """Which runs have few scores, or only those of large languages."""
    return thin(matrix.counts[0]) | begun(matrix)


def in_other_tasks_alone(matrix: ScoreMatrix, cells: pd.DataFrame) -> Mask:
    """Which cells are of a model that has no score in this task, and some in another."""
    if not matrix.tasks:
        return np.zeros(len(cells), bool)
    model, models = pd.factorize(cells["model"])
    return np.array([m in matrix.tasks.models and m not in matrix.runs for m in models], bool)[
        model
    ]


def textless(matrix: ScoreMatrix, keys: list[str], profile: Profile) -> Mask:
    """Which languages have no text in the profile, if most of the matrix's targets do."""
    lacking = profile.describe([*matrix.targets, *keys])["types"].isna().to_numpy()
    known = len(matrix.targets)
    return lacking[known:] & (lacking[:known].mean() < USUALLY_NONE)


def kinds_of(matrix: ScoreMatrix, cells: pd.DataFrame, profile: Profile) -> npt.NDArray[np.int8]:
    """The `Kind` of each cell; where several apply, the one that knows least."""
    run, target = matrix.locate(cells)
    mix, mixes = pd.factorize(cells["mix"])
    pivots = set(matrix.table.pivots)
    foreign = np.array([not pivots.issuperset(split_mix(text)) for text in mixes])[mix]
    language, languages = pd.factorize(cells["target"])
    cases = {
        Kind.NEW_TO_TASK: (target < 0) & matrix.elsewhere(list(languages))[language],
        Kind.TEXTLESS: (target < 0) & textless(matrix, list(languages), profile)[language],
        Kind.NEW_LANGUAGE: target < 0,
        Kind.MEASURED: (run >= 0) & matrix.known[run, target] & ~foreign,
        Kind.NEW_TASK: in_other_tasks_alone(matrix, cells) & ~foreign,
        Kind.BEGUN_TASK: (run >= 0) & begun(matrix)[run] & ~foreign,
        Kind.FEW_SCORES: thin(matrix.counts[1])[target],
        Kind.NEW_PIVOT: foreign,
        Kind.NEW_MIX if matrix.run_column == "mix" else Kind.NEW_MODEL: run < 0,
        Kind.PARTLY_RUN: thin(matrix.counts[0])[run],
    }
    return np.select(list(cases.values()), list(cases), Kind.MISSING_CELL).astype(np.int8)


def possible_kinds(matrix: ScoreMatrix, profile: Profile) -> list[Kind]:
    """The kinds that a query about this matrix's own models can have."""
    of_runs, of_targets = matrix.counts
    possible = {
        Kind.MEASURED: True,
        Kind.MISSING_CELL: not matrix.known.all(),
        Kind.PARTLY_RUN: (thin(of_runs) & ~begun(matrix)).any(),
        Kind.NEW_MIX: matrix.run_column == "mix" and matrix.table.kind == "mixes",
        Kind.NEW_PIVOT: matrix.run_column == "mix",
        Kind.FEW_SCORES: thin(of_targets).any(),
        Kind.NEW_LANGUAGE: True,
        Kind.TEXTLESS: textless(matrix, [UNDETERMINED], profile).item(),
    }
    return [kind for kind, occurs in possible.items() if occurs] + kinds_across(matrix)


def kinds_across(matrix: ScoreMatrix) -> list[Kind]:
    """The kinds of this matrix's gaps that other tasks and models fill."""
    tasks, languages = matrix.tasks, set(without_variety(matrix.table.targets))
    possible = {
        Kind.BEGUN_TASK: begun(matrix).any(),
        Kind.NEW_TASK: tasks and len(tasks.models) > len(matrix.runs),
        Kind.NEW_TO_TASK: tasks and len(tasks.by_language) > len(languages),
    }
    return [kind for kind, occurs in possible.items() if occurs]


def matching_folds(matrix: ScoreMatrix, kind: Kind, count: int, *, seed: int) -> list[Fold]:
    """About `count` folds of a matrix whose held-out cells are queries of this kind."""
    if kind is Kind.NEW_TO_TASK:
        rows = np.flatnonzero(matrix.elsewhere(matrix.table.targets)[matrix.places[1]])
        shared = (
            split(matrix.table.take(rows), f"e2-loose:{count}", seed=seed) if len(rows) else None
        )
        return [Fold(rows[fold.test]) for fold in shared.folds] if shared else []
    if kind is Kind.BEGUN_TASK:
        protocol = f"task-begun:{np.median(matrix.counts[0][begun(matrix)]):.0f}"
    elif kind in (Kind.PARTLY_RUN, Kind.FEW_SCORES):
        name, axis = ("model-known", 0) if kind is Kind.PARTLY_RUN else ("language-known", 1)
        counts = matrix.counts[axis]
        protocol = f"{name}:{np.median(counts[thin(counts)]):.0f}"
    else:
        protocol = {
            Kind.MISSING_CELL: f"e1:{count}",
            Kind.NEW_MIX: f"mixes:{count}",
            Kind.NEW_PIVOT: f"pivots:{count}",
            Kind.NEW_MODEL: "model-known:0",
            Kind.NEW_TASK: "model-known:0",
            Kind.NEW_LANGUAGE: f"e2-loose:{count}",
            Kind.TEXTLESS: f"e2-loose:{count}",
        }[kind]
    folds = list(split(matrix.table, protocol, seed=seed).folds)
    if matrix.tasks and protocol.startswith("model-known"):
        # Every task pays for its own folds, so models are held out several at a time.
        hands = (folds[start::count] for start in range(min(count, len(folds))))
        return [Fold(np.sort(np.concatenate([fold.test for fold in hand]))) for hand in hands]
    return folds


def outside_sizes(matrix: ScoreMatrix, mixes: list[str]) -> Mask:
    """Which mixes have a total, or an amount in a pivot, beyond those of the matrix's mixes."""
    if matrix.table.kind != "mixes":
        return np.zeros(len(mixes), bool)
    seen, asked = amounts(list(matrix.table.mixes)), amounts(mixes)
    most = seen.max().reindex(asked.columns, fill_value=seen.to_numpy().max())
    totals = seen.sum(axis=1)
    within = asked.sum(axis=1).between(totals.min(), totals.max()) & (asked <= most).all(axis=1)
    return ~within.to_numpy()


def cautions(
    matrix: ScoreMatrix, cells: pd.DataFrame, profile_of: Callable[[str], Profile]
) -> dict[str, Mask]:
    """Each remark that a `basis` can carry, with the cells to which it applies."""
    target, targets = pd.factorize(cells["target"])
    mix, mixes = pd.factorize(cells["mix"])
    model, models = pd.factorize(cells["model"])
    profile, profiles = pd.factorize(np.array([profile_of(name) for name in models], object))
    outside = np.array([each.describe(list(targets))["pretrained"] == 0 for each in profiles])
    undescribed = language_facts(list(targets))["syntax_source"].isna().to_numpy()
    return {
        "outside pre-training": outside[profile[model], target],
        "no typology": undescribed[target],
        "outside the sizes seen": outside_sizes(matrix, list(mixes))[mix],
    }
