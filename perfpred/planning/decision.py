"""Choose a purchase: the best expected one, unless a simple strategy or none does as well."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from perfpred.planning.constraints import Constraints
from perfpred.planning.optimiser import Goal, Optimiser
from perfpred.planning.outlook import Outlook
from perfpred.planning.problem import Problem
from perfpred.predictors.basis import outside_sizes
from perfpred.scores.matrix import Floats

PENALTY, FEW_TARGETS = 0.015, 10
"""The share of a simple strategy's gain that a pivot must add to enter a plan. Past this many
targets it falls with their number, as each one's part of the gain does."""

ALPHA, DRAWS = 0.05, 400
"""The accepted chance that a gain is called clear and is none, and the draws that judge it."""

POINT, LEAST_GAIN, NEGLIGIBLE = 0.01, 5e-4, 1e-5
"""A gain that is worth a risk, the least that is worth money, and a lead that is none."""

FLOOR_ROUNDS, FLOOR_SLACK = 6, 2e-4
"""How often the curves' floors are set anew by `predict`, and how far above they aim."""

BUDGET_SHARES = np.array([0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1])


class Abstention(Enum):
    """Why a plan abstains from spending on the objective."""

    NOT_WORTH_IT = auto()
    TOO_FEW_RUNS = auto()


@dataclass(frozen=True, eq=False)
class Decision:
    """A purchase, and those to show beside it; scores and gains are signed and on 0-1.

    `interval` is that of the `gain` between single runs, and `best_interval` that of the expected
    gain of the best way to spend. Each of the `gains_over` the alternatives is clear only if it
    exceeds its entry in `margins`. `strategy` is the alternative that was chosen, if one was,
    and `rivals` are the others that may do as well, by the objective and by the floors.
    """

    problem: Problem
    constraints: Constraints
    purchase: Floats
    strategy: str | None
    rivals: list[str]
    gain: float
    interval: Floats
    best_interval: Floats
    noise: float
    abstention: Abstention | None
    reachable: Floats
    alternatives: dict[str, Floats]
    gains_over: Floats
    margins: Floats
    budgets: Floats
    curve: Floats


def decide(outlook: Outlook, *, cheapest: bool) -> Decision:
    """The purchase that serves the objective best or, if `cheapest`, just reaches the floors."""
    problem, constraints = outlook.problem, outlook.constraints
    simple = [outlook.strategies(constraints.budget / 4**n) for n in range(4)]
    starts = np.vstack([constraints.zero, *([*each.values()] for each in simple)])
    optimiser = Optimiser(outlook, starts)
    values = np.nan_to_num(problem.value(outlook.expected(starts)), nan=np.inf)
    stake = values[np.isfinite(values)].max(initial=-np.inf) - values.min()
    share = PENALTY * min(1, FEW_TARGETS / np.count_nonzero(problem.weights))
    goal = Goal(problem.floored, max(share * stake, NEGLIGIBLE / 10), cheapest)
    best, goal = _search(optimiser, goal)

    spent = float(constraints.cost(best))
    funds = spent if cheapest and spent else constraints.budget
    alternatives = outlook.strategies(funds)
    options = np.vstack([constraints.zero, best, *alternatives.values()])
    judge = _Judge(outlook, options)
    chosen = 1 if cheapest else _simplest(judge, options)
    purchase, best_interval = options[chosen], judge.interval(chosen, 0)
    abstention = None if cheapest else _abstention(problem, judge.gain(chosen, 0), best_interval)
    if abstention:
        met = _shortfall(outlook, purchase) == 0
        for_floors = replace(goal, hard=goal.hard & met, cheapest=True)
        needed = _shortfall(outlook, constraints.zero)[met].any()
        options[1] = purchase = _search(optimiser, for_floors)[0] if needed else constraints.zero
        judge, chosen = _Judge(outlook, options), 1

    budgets = np.unique(BUDGET_SHARES * funds)
    tracing = replace(goal, hard=np.zeros_like(goal.hard), cheapest=False) if cheapest else goal
    rows = optimiser.trace(tracing, best, budgets)
    curve = optimiser.purchases[rows]
    curve[-1] = best if abstention else purchase
    gain, interval = _second_opinion(judge, chosen, purchase)
    others = range(2, len(options))
    gains_over = np.array([judge.gain(chosen, other) for other in others])
    lowest = np.array([judge.interval(chosen, other)[0] for other in others])
    shortfall = _shortfall(outlook, purchase)
    rivals = [
        name
        for (name, other), low in zip(alternatives.items(), lowest, strict=True)
        if low <= 0
        and (other != purchase).any()
        and (_shortfall(outlook, other) <= shortfall).all()
    ]
    return Decision(
        problem,
        constraints,
        purchase=purchase,
        strategy=list(alternatives)[chosen - 2] if chosen > 1 and purchase.any() else None,
        rivals=rivals,
        gain=gain,
        interval=interval,
        best_interval=best_interval,
        noise=float(judge.luck[:, chosen].std()),
        abstention=abstention,
        reachable=optimiser.highest,
        alternatives=alternatives,
        gains_over=gains_over,
        margins=gains_over - lowest,
        budgets=budgets,
        curve=curve,
    )


class _Judge:
    """The objective of some purchases under posterior draws, which had no part in finding them."""

    def __init__(self, outlook: Outlook, purchases: Floats) -> None:
        self.outlook, self._purchases, value = outlook, purchases, outlook.problem.value
        expected, noise = outlook.expected(purchases), outlook.noise(purchases)
        deviations = outlook.draws(purchases, DRAWS // 2) - expected
        draws = expected + np.concatenate([deviations, -deviations])
        normal = np.random.default_rng(0).standard_normal((len(noise), noise.shape[-1], DRAWS))
        self.values = value(draws)
        self.luck = value(draws + (noise @ normal).transpose(2, 0, 1)) - self.values

    def gain(self, one: int, other: int) -> float:
        """What is expected of one over the other."""
        return float((self.values[:, one] - self.values[:, other]).mean())

    def interval(self, one: int, other: int) -> Floats:
        """Where that expectation may truly lie."""
        return np.quantile(self.values[:, one] - self.values[:, other], [ALPHA, 1 - ALPHA])

    def interval_of_runs(self, one: int, other: int) -> Floats:
        """Where the difference between a new run of each lies; nowhere else if they are one mix."""
        runs, tail = self.values + self.luck, (1 - self.outlook.problem.coverage) / 2
        differs = (self._purchases[one] != self._purchases[other]).any()
        return np.quantile(runs[:, one] - runs[:, other], [tail, 1 - tail]) * differs


def _search(optimiser: Optimiser, goal: Goal) -> tuple[Floats, Goal]:
    """The best purchase, and the goal without the floors that are out of reach.

    Whether a run reaches a floor is for `predict` to say. Its bound for each purchase found sets
    the margins of the next search; after the second they only grow, so that the searches end.
    """
    outlook, problem, wanted = optimiser.outlook, optimiser.problem, goal.hard
    found = []
    for turn in range(FLOOR_ROUNDS if wanted.any() else 1):
        goal = replace(goal, hard=wanted)
        row = optimiser.improve(goal)
        if (missed := (optimiser.shortfall(row) > 0) & wanted).any():
            # A floor that is out of reach must not take the money that another one needs.
            reachable = optimiser.reachable(optimiser.purchases[row], np.flatnonzero(missed))
            goal = replace(goal, hard=wanted & (problem.shortfall(reachable) == 0))
            row = optimiser.improve(goal)
        purchase = optimiser.purchases[row]
        if not wanted.any():
            return purchase, goal
        assured = problem.assured(outlook.constraints.mix(purchase))
        gaps = np.where(goal.hard, problem.shortfall(assured), 0)
        unmet = np.count_nonzero(gaps)
        found.append((-np.count_nonzero(goal.hard) + unmet, -turn, purchase, goal))
        if turn and not unmet:
            break
        margins = np.nan_to_num(optimiser.expected[row] - assured) + turn * FLOOR_SLACK
        # Where `predict` rises more slowly than the curves, plain steps would never close a gap.
        margins += (2 ** max(turn - 1, 0) - 1) * np.nan_to_num(gaps, posinf=0)
        optimiser.margins = margins if turn < 2 else np.maximum(optimiser.margins, margins)
    return min(found, key=lambda each: each[:2])[2:]


def _shortfall(outlook: Outlook, purchase: Floats) -> Floats:
    problem = outlook.problem
    if not problem.floored.any():
        return np.zeros(len(problem.targets))
    return problem.shortfall(problem.assured(outlook.constraints.mix(purchase)))


def _simplest(judge: _Judge, options: Floats) -> int:
    """The best simple strategy that serves the floors as well, unless the search clearly beats it.

    The options are nothing, what the search found, and the simple strategies.
    """
    outlook = judge.outlook
    allowed = outlook.constraints.feasible(options) & options.any(axis=1)
    least = _shortfall(outlook, options[1])
    for option in sorted(range(2, len(options)), key=lambda other: judge.gain(1, other)):
        if allowed[option] and (_shortfall(outlook, options[option]) <= least).all():
            return 1 if judge.interval(1, option)[0] > NEGLIGIBLE else option
    return 1


def _second_opinion(judge: _Judge, chosen: int, purchase: Floats) -> tuple[float, Floats]:
    """The gain by `predict`, which did not choose the purchase, and an interval around both views.

    The curves' own figure stands outside the sizes seen, where only they extrapolate, and where
    `predict` is too coarse to see a gain at all.
    """
    problem, constraints = judge.outlook.problem, judge.outlook.constraints
    own, interval = judge.gain(chosen, 0), judge.interval_of_runs(chosen, 0)
    ends = [constraints.mix(constraints.zero), constraints.mix(purchase)]
    if outside_sizes(problem.matrix, ends).any() or not (gain := problem.gain(*ends)) > 0:
        return own, interval
    return gain, interval + np.sort([gain - own, 0])


def _abstention(problem: Problem, gain: float, interval: Floats) -> Abstention | None:
    """Spend on a gain that is sure, even if below a run's noise, or large. Any data beats none."""
    if not problem.metric.bounded:
        typical = float(np.nanmedian(problem.matrix.scores)) or 1
        gain, interval = gain / typical, interval / typical
    if np.isnan(gain) or interval[0] > LEAST_GAIN or gain >= POINT:
        return None
    return Abstention.NOT_WORTH_IT if interval[1] < POINT else Abstention.TOO_FEW_RUNS
