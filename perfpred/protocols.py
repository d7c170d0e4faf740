"""Split a table into folds.

A protocol is written `NAME` or `NAME:N`. Folds depend on the table's cells and the seed, never on
its scores. Repeats of a cell are one row of a table, so they always share a fold.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.features import language_facts
from perfpred.languages import Language
from perfpred.scores import RUN, ScoreTable
from perfpred.scores.matrix import Mask, Positions, has_own_data
from perfpred.scores.mixes import split_mix

SMALL_TABLE = 500
"""Up to this many single-pivot cells, `e1` leaves each out in turn (section 4.2)."""

MANY_LANGUAGES = 120
"""Past this many languages, `e2` holds them out in `LANGUAGE_FOLDS` groups, not one at a time."""

LARGEST = 12
"""`smaller` knows this many languages, or half of them in a table with under twice as many."""

BEGUN = 7
"""`task-begun` knows this many languages of a model's task."""

TASK_FOLDS = 10
LANGUAGE_FOLDS = 15
FOLDS = 5
SAMPLE_TRAIN, SAMPLE_TEST = 1000, 100


@dataclass(frozen=True)
class Fold:
    """Positions of the rows to predict, and of those that training may not see either."""

    test: Positions
    withheld: Positions = field(default_factory=lambda: np.empty(0, np.intp))

    def train(self, size: int) -> Mask:
        """Which of a table's `size` rows remain for training."""
        mask = np.ones(size, bool)
        mask[self.test] = mask[self.withheld] = False
        return mask


@dataclass(frozen=True)
class Split:
    """A protocol's folds, and the reason for each language that could not be held out."""

    folds: Sequence[Fold]
    skipped: dict[str, str] = field(default_factory=dict)


def split(table: ScoreTable, protocol: str, *, seed: int = 0) -> Split:
    """The folds of a protocol, each with something left to train on."""
    name, number = parse_protocol(protocol)
    found = PROTOCOLS[name](table, number, np.random.default_rng(seed))
    usable = [fold for fold in found.folds if len(fold.test) and fold.train(len(table)).any()]
    return replace(found, folds=usable)


def parse_protocol(protocol: str) -> tuple[str, int | None]:
    """A protocol's name and number; `all` stands for one fold per cell, mix or language."""
    name, _, number = protocol.strip().lower().partition(":")
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    if name in ("smaller", "task-begun") and number and not (number.isdecimal() and int(number)):
        raise InputError(f"In {protocol!r}, the number of known languages must follow ':'.")
    if number == "all":
        return name, np.iinfo(np.int32).max
    least = 0 if name.endswith(("known", "smaller", "begun")) else 2
    if number and not (number.isdecimal() and int(number) >= least):
        raise InputError(f"In {protocol!r}, a whole number from {least} or 'all' must follow ':'.")
    return name, int(number) if number else None


def asks_new_languages(protocol: str) -> bool:
    """Whether a protocol holds out whole languages. Each then weighs the same in its errors."""
    return protocol.startswith(("e2", "smaller", "task-language"))


@cache
def _code(key: str) -> str:
    return Language.from_key(key).code


def _pivot_codes(mix: str) -> set[str]:
    return set(map(_code, split_mix(mix)))


def _deal(count: int, folds: int, rng: np.random.Generator) -> list[Positions]:
    """The numbers below `count`, in at most `folds` random hands of nearly equal size."""
    if folds >= count:
        return list(np.arange(count)[:, None])
    return [np.sort(hand) for hand in np.array_split(rng.permutation(count), folds)]


def _whole(groups: Positions, folds: int, rng: np.random.Generator) -> list[Fold]:
    hands = _deal(int(groups.max()) + 1, folds, rng)
    return [Fold(np.flatnonzero(np.isin(groups, hand))) for hand in hands]


def _numbered(values: pd.Series) -> Positions:
    return pd.factorize(values, sort=True)[0]


def _except_known(fold: Fold, groups: Positions, known: int, rng: np.random.Generator) -> Fold:
    """The fold, with `known` random rows of each group given back to training."""
    order = rng.permutation(fold.test)
    place = pd.Series(groups[order]).groupby(groups[order]).cumcount().to_numpy()
    return replace(fold, test=np.sort(order[place >= known]))


def _cells(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    small = table.kind != "mixes" and len(table) <= SMALL_TABLE
    hands = _deal(len(table), folds or (len(table) if small else FOLDS), rng)
    return Split([Fold(hand) for hand in hands])


def _mixes(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    return Split(_whole(_numbered(table.frame["mix"]), folds or FOLDS, rng))


def _pivots(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    """Hold out the mixes with data in a pivot: in groups of pivots only where each stands alone."""
    if table.kind != "mixes":
        return _mixes(table, folds, rng)
    chosen = rng.permutation(table.pivots)[: folds or FOLDS]
    using = ([mix for mix, sizes in table.mixes.items() if pivot in sizes] for pivot in chosen)
    return Split([Fold(np.flatnonzero(table.frame["mix"].isin(mixes))) for mixes in using])


def _languages(
    table: ScoreTable, folds: int | None, rng: np.random.Generator, *, strict: bool = True
) -> Split:
    """Hold out languages as targets and, if `strict`, as pivots too (section 3.3)."""
    frame = table.frame
    language, codes = pd.factorize(
        frame["target"].map({key: _code(key) for key in table.targets}), sort=True
    )
    mix, mixes = pd.factorize(frame["mix"])
    listed = codes.tolist()
    uses = np.array([[code in pivots for code in listed] for pivots in map(_pivot_codes, mixes)])
    uses &= strict

    reasons = {}
    for number, code in enumerate(codes):
        if len(codes) == 1:
            reasons[code] = "it is the only target"
        elif uses[:, number].all():
            reasons[code] = "every mix has data in it"
    free = np.flatnonzero(~codes.isin(reasons))
    count = folds or (LANGUAGE_FOLDS if len(free) > MANY_LANGUAGES else len(free))

    def hold_out(hand: Positions) -> list[Fold]:
        test, tainted = np.isin(language, hand), uses[:, hand].sum(axis=1)[mix] > 0
        if (~test & ~tainted).any():
            return [Fold(np.flatnonzero(test), np.flatnonzero(tainted & ~test))]
        if len(hand) > 1:
            return [fold for half in np.array_split(hand, 2) for fold in hold_out(half)]
        reasons[codes[hand[0]]] = "no other score is left once its mixes are removed"
        return []

    found = [fold for hand in _deal(len(free), count, rng) for fold in hold_out(free[hand])]
    return Split(
        found, {key: reasons[_code(key)] for key in table.targets if _code(key) in reasons}
    )


def _loose_languages(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    return _languages(table, folds, rng, strict=False)


def _sampled_languages(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    """`e2` on 1,000 training and 100 test rows per fold (section 5.2)."""
    found = _languages(table, folds, rng)
    sampled = []
    for fold in found.folds:
        train = rng.permutation(np.flatnonzero(fold.train(len(table))))[:SAMPLE_TRAIN]
        test = np.sort(rng.permutation(fold.test)[:SAMPLE_TEST])
        sampled.append(Fold(test, np.setdiff1d(np.arange(len(table)), train)))
    return replace(found, folds=sampled)


def _smaller_languages(table: ScoreTable, known: int | None, _: np.random.Generator) -> Split:
    """Hold out, as targets only, all but the `known` languages with the most text on the web.

    A language goes with all its scripts and varieties. One of unknown size counts as the smallest.
    """
    frame = table.frame
    codes = {key: _code(key) for key in table.targets}
    by_size = _by_size(table)
    large = frame["target"].map(codes).isin(by_size[: known or min(LARGEST, len(by_size) // 2)])
    if not large.any():
        return Split([], dict.fromkeys(table.targets, "it is the only target"))

    answerable = ~large & frame["task"].isin(frame["task"][large])
    scored = frame["target"][answerable & ~has_own_data(frame)]
    asked = answerable & frame["target"].isin(scored)
    reasons = dict.fromkeys(frame["target"][answerable & ~asked], "every mix has data in it")
    for key in frame["target"][~large & ~answerable].unique():
        reasons[key] = "one of its tasks has none of the larger languages"
    return Split([Fold(np.flatnonzero(asked), np.flatnonzero(~large & ~asked))], reasons)


def _language_known(table: ScoreTable, known: int | None, rng: np.random.Generator) -> Split:
    """Hold out targets except for `known` scores of each."""
    target = _numbered(table.frame["target"])
    folds = _whole(target, FOLDS if len(table.targets) > MANY_LANGUAGES else LANGUAGE_FOLDS, rng)
    return Split([_except_known(f, target, 1 if known is None else known, rng) for f in folds])


def _run_known(table: ScoreTable, known: int | None, rng: np.random.Generator) -> Split:
    """Hold out models, or the mixes of a lone model, except for `known` languages of each run."""
    frame = table.frame
    units = _numbered(frame["model" if len(table.mixes) == 1 else "mix"])
    runs = frame.groupby(RUN).ngroup().to_numpy()
    folds = _whole(units, 40, rng)
    return Split([_except_known(f, runs, 20 if known is None else known, rng) for f in folds])


def _across_tasks(
    table: ScoreTable, units: pd.Series, folds: int, rng: np.random.Generator, *, least: int = 2
) -> list[Fold]:
    """Hold out pairs of a task and a unit, so that a fold takes little from any one of either.

    Only those are held out whose task has at least `least` units, and whose unit that many tasks.
    """
    unit, task = _numbered(units), _numbered(table.frame["task"])
    pairs, pair = np.unique(np.c_[unit, task], axis=0, return_inverse=True)
    free = np.all([np.bincount(each)[each] >= least for each in pairs.T], axis=0)
    if folds >= free.sum():
        return [Fold(np.flatnonzero(pair == number)) for number in np.flatnonzero(free)]
    of_unit, of_task = (np.zeros((each.max() + 1, folds), int) for each in (unit, task))
    hands = np.full(len(pairs), -1)
    for number in rng.permutation(np.flatnonzero(free)):
        taken = of_task[pairs[number, 1]], of_unit[pairs[number, 0]]
        hands[number] = np.lexsort(taken)[0]
        for counts in taken:
            counts[hands[number]] += 1
    return [Fold(np.flatnonzero(hands[pair] == hand)) for hand in range(folds)]


def _tasks(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    """Hold out a model's whole task, where it has another task and the task another model."""
    return Split(_across_tasks(table, table.frame["model"], folds or TASK_FOLDS, rng))


def _task_languages(table: ScoreTable, folds: int | None, rng: np.random.Generator) -> Split:
    """Hold out a language of one task for all models, where another task has it."""
    codes = table.frame["target"].map({key: _code(key) for key in table.targets})
    return Split(_across_tasks(table, codes, folds or FOLDS, rng))


def _begun_tasks(table: ScoreTable, known: int | None, rng: np.random.Generator) -> Split:
    """Hold out a model's task but for its `known` languages with the most text on the web."""
    frame = table.frame
    codes = frame["target"].map({key: _code(key) for key in table.targets})
    places = pd.Series(_by_size(table).get_indexer(codes), frame.index)
    small = places.groupby([frame["model"], frame["task"]]).rank("dense") > (known or BEGUN)
    folds = _across_tasks(table, frame["model"], TASK_FOLDS, rng, least=1)
    return Split([Fold(fold.test[small.to_numpy()[fold.test]]) for fold in folds])


def _by_size(table: ScoreTable) -> pd.Index:
    """The codes of the targets, from the most text on the web; those of unknown size come last."""
    sizes = language_facts(table.targets)["web_size"].groupby(_code).max()
    return sizes.sort_values(ascending=False, kind="stable").index


PROTOCOLS: dict[str, Callable[[ScoreTable, int | None, np.random.Generator], Split]] = {
    "e1": _cells,
    "mixes": _mixes,
    "pivots": _pivots,
    "e2": _languages,
    "e2-loose": _loose_languages,
    "e2-sample": _sampled_languages,
    "smaller": _smaller_languages,
    "language-known": _language_known,
    "model-known": _run_known,
    "task": _tasks,
    "task-language": _task_languages,
    "task-begun": _begun_tasks,
}
