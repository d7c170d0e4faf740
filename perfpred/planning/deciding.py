"""Choose a purchase: search, see to the floors, and keep the money if the gain is noise."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import NormalDist

import numpy as np

from perfpred.languages import Language
from perfpred.planning.market import Market
from perfpred.planning.noise import Noise
from perfpred.planning.question import Question
from perfpred.planning.search import Goal, Search
from perfpred.predictors.sheets import Floats

TOLL = 0.1
"""The share of the noise that a pivot must add to the objective to enter a plan."""

FALSE_LEAD = 0.05
"""The accepted chance that a gain over a simple strategy is called clear, and is none."""

CURVE = np.array([0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1])


class Doubt(Enum):
    """Why a plan does not spend for the objective's sake."""

    NO_SKILL = auto()
    WITHIN_NOISE = auto()


@dataclass(frozen=True, eq=False)
class Decision:
    """A purchase, and those to show beside it; scores and gains are signed and on 0-1.

    `best_gain` is the gain of the best purchase found, which was held against `noise`. Each of
    the `advantages` over the alternatives is clear only if it exceeds its entry in `margins`.
    """

    purchase: Floats
    gain: float
    best_gain: float
    noise: float
    doubt: Doubt | None
    reachable: Floats
    alternatives: dict[str, Floats]
    advantages: Floats
    margins: Floats
    budgets: Floats
    curve: Floats


def decide(question: Question, market: Market, *, cheapest: bool) -> Decision:
    """The purchase that serves the objective best or, if `cheapest`, just reaches the floors."""
    noise = Noise(question)
    simple = [_strategies(question, market, market.budget / part) for part in (1, 4, 16, 64)]
    search = Search(question, market, market.whole(np.vstack([[*s.values()] for s in simple])))
    goal = Goal(question.floored, max(TOLL * noise.typical, 1e-6), cheapest)
    row = search.improve(goal)

    missed = question.shortfall(search.predicted[row]) > 0
    if missed.any():
        # A floor that is out of reach must not take the money that another one needs.
        reachable = search.reachable(search.purchases[row], np.flatnonzero(missed))
        goal = replace(goal, firm=goal.firm & (question.shortfall(reachable) == 0))
        row = search.improve(goal)

    spent = float(market.cost(search.purchases[row]))
    money = spent if cheapest and spent else market.budget
    budgets = np.unique(CURVE * money)
    tracing = replace(goal, firm=np.zeros_like(goal.firm), cheapest=False) if cheapest else goal
    curve = search.trace(tracing, search.purchases[row], budgets)
    row, searched = search.best(goal), len(search.purchases)
    alternatives = _strategies(question, market, money)
    rivals = question.value(search.score(np.array(list(alternatives.values()))))
    if not cheapest:
        row = _unbeaten(search, [row, *range(searched, len(search.purchases))])
    curve[-1] = row

    values = question.value(search.expected)
    best_gain = values[row] - values[0]
    compared = [search.purchases[row], *alternatives.values()]
    spread, *rival_spreads = noise.at([market.mix(purchase) for purchase in compared])
    doubt = None
    if not noise.tells_mixes_apart:
        row, doubt = 0, Doubt.NO_SKILL
    elif best_gain <= spread and (not cheapest or missed.any()):
        row, doubt = _for_floors_alone(search, goal, row), Doubt.WITHIN_NOISE
    values = question.value(search.expected)
    # The search takes the most hopeful of the pivots, so each counts as a test (Bonferroni).
    deviations = NormalDist().inv_cdf(1 - FALSE_LEAD / len(market.pivots))
    return Decision(
        purchase=search.purchases[row],
        gain=values[row] - values[0],
        best_gain=best_gain,
        noise=float(spread),
        doubt=doubt,
        reachable=np.fmax.reduce(search.predicted),
        alternatives=alternatives,
        advantages=values[row] - rivals,
        margins=deviations * np.hypot(spread, rival_spreads),
        budgets=budgets,
        curve=search.purchases[curve],
    )


def _strategies(question: Question, market: Market, budget: float) -> dict[str, Floats]:
    """What each simple strategy buys. The first is the equal split, over the targets if it can."""
    own = np.isin(market.pivots, np.array(list(question.targets))[question.weights > 0])
    every = np.ones_like(own)
    strategies = {"equal split": market.split(own if own.any() else every, budget)}
    if own.any() and not own.all():
        strategies["equal split, all pivots"] = market.split(every, budget)
    english = np.array([Language.from_key(pivot).code == "eng" for pivot in market.pivots])
    if english.any():
        strategies["all on English"] = market.all_on(int(english.argmax()), budget)
    have = [market.current.get(pivot, 0) for pivot in market.pivots]
    largest = np.lexsort(np.vstack([english, market.most, have]))[-1]
    if not english[largest]:
        strategies["all on the largest pivot"] = market.all_on(largest, budget)
    return strategies


def _unbeaten(search: Search, rows: list[int]) -> int:
    """The first row, unless another scores higher without tolls and is as near every floor."""
    shortfall = search.question.shortfall(search.predicted[rows])
    worse = (shortfall > shortfall[0]).any(axis=1)
    return rows[np.lexsort([-search.question.value(search.expected[rows]), worse])[0]]


def _for_floors_alone(search: Search, goal: Goal, row: int) -> int:
    """The cheapest purchase that meets the floors which this one meets; without any, nothing."""
    question = search.question
    met = question.shortfall(search.predicted[row]) == 0
    if not question.shortfall(search.predicted[0])[met].any():
        return 0
    return search.improve(replace(goal, firm=goal.firm & met, cheapest=True))
