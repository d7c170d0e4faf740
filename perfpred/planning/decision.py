"""Choose a purchase: search, see to the floors, and keep the money if the gain is noise."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import NormalDist

import numpy as np

from perfpred.languages import Language
from perfpred.planning.constraints import Constraints
from perfpred.planning.noise import Noise
from perfpred.planning.optimiser import Goal, Optimiser
from perfpred.planning.problem import Problem
from perfpred.scores.matrix import Floats

PENALTY = 0.1
"""The share of the noise that a pivot must add to the objective to enter a plan."""

ALPHA = 0.05
"""The accepted chance that a gain over a simple strategy is called clear, and is none."""

BUDGET_SHARES = np.array([0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1])


class Abstention(Enum):
    """Why a plan abstains from spending on the objective."""

    NO_SKILL = auto()
    WITHIN_NOISE = auto()


@dataclass(frozen=True, eq=False)
class Decision:
    """A purchase, and those to show beside it; scores and gains are signed and on 0-1.

    `best_gain` is the gain of the best purchase found, which was held against `noise`. Each of
    the `gains_over` the alternatives is clear only if it exceeds its entry in `margins`.
    """

    problem: Problem
    constraints: Constraints
    purchase: Floats
    gain: float
    best_gain: float
    noise: float
    abstention: Abstention | None
    reachable: Floats
    alternatives: dict[str, Floats]
    gains_over: Floats
    margins: Floats
    budgets: Floats
    curve: Floats


def decide(problem: Problem, constraints: Constraints, *, cheapest: bool) -> Decision:
    """The purchase that serves the objective best or, if `cheapest`, just reaches the floors."""
    noise = Noise(problem)
    simple = [_strategies(problem, constraints, constraints.budget / 4**n) for n in range(4)]
    optimiser = Optimiser(problem, constraints, np.vstack([[*s.values()] for s in simple]))
    goal = Goal(problem.floored, max(PENALTY * noise.typical, 1e-6), cheapest)
    row = optimiser.improve(goal)

    missed = optimiser.shortfall(row) > 0
    if missed.any():
        # A floor that is out of reach must not take the money that another one needs.
        reachable = optimiser.reachable(optimiser.purchases[row], np.flatnonzero(missed))
        goal = replace(goal, hard=goal.hard & (problem.shortfall(reachable) == 0))
        row = optimiser.improve(goal)

    spent = float(constraints.cost(optimiser.purchases[row]))
    funds = spent if cheapest and spent else constraints.budget
    budgets = np.unique(BUDGET_SHARES * funds)
    tracing = replace(goal, hard=np.zeros_like(goal.hard), cheapest=False) if cheapest else goal
    curve = optimiser.trace(tracing, optimiser.purchases[row], budgets)
    row, searched = optimiser.best(goal), len(optimiser.purchases)
    alternatives = _strategies(problem, constraints, funds)
    baselines = problem.value(optimiser.score(np.array(list(alternatives.values()))))
    if not cheapest:
        row = _undominated(optimiser, [row, *range(searched, len(optimiser.purchases))])
    curve[-1] = row

    best_gain = optimiser.values[row] - optimiser.values[0]
    compared = [optimiser.purchases[row], *alternatives.values()]
    std, *baseline_stds = noise.at([constraints.mix(purchase) for purchase in compared])
    abstention = None
    if not noise.has_skill:
        row, abstention = 0, Abstention.NO_SKILL
    elif best_gain <= std and (not cheapest or missed.any()):
        row, abstention = _for_floors_alone(optimiser, goal, row), Abstention.WITHIN_NOISE
    # The optimiser picks the most promising pivot, so each counts as a test (Bonferroni).
    critical_value = NormalDist().inv_cdf(1 - ALPHA / len(constraints.pivots))
    return Decision(
        problem,
        constraints,
        purchase=optimiser.purchases[row],
        gain=optimiser.values[row] - optimiser.values[0],
        best_gain=best_gain,
        noise=float(std),
        abstention=abstention,
        reachable=np.fmax.reduce(optimiser.predicted),
        alternatives=alternatives,
        gains_over=optimiser.values[row] - baselines,
        margins=critical_value * np.hypot(std, baseline_stds),
        budgets=budgets,
        curve=optimiser.purchases[curve],
    )


def _strategies(problem: Problem, constraints: Constraints, budget: float) -> dict[str, Floats]:
    """What each simple strategy buys. The first is the equal split, over the targets if it can."""
    own = np.isin(constraints.pivots, np.array(list(problem.targets))[problem.weights > 0])
    every = np.ones_like(own)
    strategies = {"equal split": constraints.split(own if own.any() else every, budget)}
    if own.any() and not own.all():
        strategies["equal split, all pivots"] = constraints.split(every, budget)
    english = np.array([Language.from_key(pivot).code == "eng" for pivot in constraints.pivots])
    if english.any():
        strategies["all on English"] = constraints.all_on(int(english.argmax()), budget)
    held = [constraints.current.get(pivot, 0) for pivot in constraints.pivots]
    largest = np.lexsort(np.vstack([english, constraints.maximum, held]))[-1]
    if not english[largest]:
        strategies["all on the largest pivot"] = constraints.all_on(largest, budget)
    return strategies


def _undominated(optimiser: Optimiser, rows: list[int]) -> int:
    """The first row, unless another scores higher without penalties and is as near every floor."""
    shortfall = optimiser.shortfall(rows)
    worse = (shortfall > shortfall[0]).any(axis=1)
    return rows[np.lexsort([-optimiser.values[rows], worse])[0]]


def _for_floors_alone(optimiser: Optimiser, goal: Goal, row: int) -> int:
    """The cheapest purchase that meets the floors which this one meets; without any, nothing."""
    met = optimiser.shortfall(row) == 0
    if not optimiser.shortfall(0)[met].any():
        return 0
    return optimiser.improve(replace(goal, hard=goal.hard & met, cheapest=True))
