"""Find the purchase with the best expected scores.

Each round changes one pivot at a time around the best purchase so far. A linear programme adds
those effects up into proposals, and the learning curves score them. Only scored purchases are ever
chosen, so the programme's simplifications can cost a little gain but never break a limit.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import linprog

from perfpred.planning.outlook import Outlook
from perfpred.scores.matrix import Floats, Mask, Positions

TRUST_RADII = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32, 1 / 256)
"""How far each round looks, as a share of the money spent."""

STEPS = np.array([-1, -0.4, -0.1, 0, 0.1, 0.4, 1])
STEP_LENGTHS = np.array([1, 0.7, 0.4, 0.15])
HARD_PENALTY = 1000
"""What the programme loses per point below a hard floor, where the objective counts 1."""

TRIFLE = 0.02
"""The share of the cheapest plan's cost that a further pivot must save to enter it."""


@dataclass(frozen=True, eq=False)
class Goal:
    """Reach the `hard` floors, then get the highest score less penalties and other shortfalls.

    Each pivot bought pays the `penalty`, and so does the whole budget, pro rata. It spares a plan
    purchases too small to be worth arranging. If `cheapest`, only the cost counts.
    """

    hard: Mask
    penalty: float
    cheapest: bool


@dataclass(frozen=True, eq=False)
class _Effects:
    """What setting one `pivot` to one `amount` does to the `base` scores of a `centre` purchase."""

    centre: Floats
    base: Floats
    pivot: Positions
    amount: Floats
    spending: Floats
    change: Floats


class Optimiser:
    """The feasible `purchases` scored so far, with the signed scores `expected` of each.

    The first is to buy nothing. A floor is held against the expected score less its `margins`.
    """

    def __init__(self, outlook: Outlook, starts: Floats) -> None:
        self.outlook, self.problem, self.constraints = outlook, outlook.problem, outlook.constraints
        self.budget = self.constraints.budget
        self.purchases = np.empty((0, len(self.constraints.pivots)))
        self.expected = np.empty((0, len(self.problem.targets)))
        self.margins: Floats = np.zeros(len(self.problem.targets))
        self._add(self.constraints.zero, starts, self.constraints.lattice())

    @property
    def highest(self) -> Floats:
        """Each target's best score so far, less its margin."""
        return np.fmax.reduce(self.expected) - self.margins

    def shortfall(self, rows: int | slice = slice(None)) -> Floats:
        """How far these purchases leave each target from its floor."""
        return self.problem.shortfall(self.expected[rows] - self.margins)

    def score(self, purchases: Floats) -> Floats:
        """The expected scores of whole purchases; those that are feasible are remembered."""
        expected, feasible = self.outlook.expected(purchases), self.constraints.feasible(purchases)
        self.purchases = np.vstack([self.purchases, purchases[feasible]])
        self.expected = np.vstack([self.expected, expected[feasible]])
        return expected

    def best(self, goal: Goal, budget: float = np.inf) -> int:
        """The row of the best purchase so far that costs at most `budget`."""
        costs, shortfall = self.constraints.cost(self.purchases), self.shortfall()
        pivots, totals = np.count_nonzero(self.purchases, axis=1), self.purchases.sum(axis=1)
        charged = costs * (1 + TRIFLE * pivots * goal.cheapest)
        merit = -goal.penalty * charged / (self.budget or 1) - shortfall[:, ~goal.hard].sum(axis=1)
        if not goal.cheapest:
            merit += self.problem.value(self.expected)
            merit -= goal.penalty * pivots
        too_small = (totals > 0) & (totals < self._least(goal))
        missed = shortfall[:, goal.hard].sum(axis=1)
        return int(np.lexsort([-merit, too_small, missed, costs > budget])[0])

    def improve(self, goal: Goal) -> int:
        """Search, and give the row of the best purchase."""
        for radius in TRUST_RADII:
            centre = self.purchases[self.best(goal)]
            span = self._spent(centre) if radius < 1 else self.budget
            effects = self._effects(centre, radius * span)
            proposal = self._propose(effects, goal, self.budget)
            self._line_search(centre, [proposal])
            if goal.cheapest:
                self._line_search(self._tidy(centre), [self._tidy(proposal)])
        return self.best(goal)

    def trace(self, goal: Goal, centre: Floats, budgets: Floats) -> list[int]:
        """The row of a good purchase for each budget, found from the plan at `centre`."""
        effects = self._effects(centre, self._spent(centre))
        shrunk = np.outer(budgets / (self._spent(centre) or 1), centre)
        proposals = np.array([self._propose(effects, goal, budget) for budget in budgets])
        self._add(proposals, shrunk, (proposals + shrunk) / 2)
        return [self.best(goal, budget) for budget in budgets]

    def reachable(self, centre: Floats, targets: Positions) -> Floats:
        """Each target's best score less its margin, once sought for each of `targets` alone."""
        effects = self._effects(centre, self.budget)
        gains = [effects.change[:, target] for target in targets]
        self._line_search(centre, [self._solve(effects, gain, self.budget) for gain in gains])
        return self.highest

    def _spent(self, purchase: Floats) -> float:
        """The money that sets the scale of a probe: the purchase's cost, or else the budget."""
        return float(self.constraints.cost(purchase)) or self.budget

    def _least(self, goal: Goal) -> float:
        return self.constraints.min_total if goal.cheapest else 0

    def _tidy(self, amounts: Floats) -> Floats:
        """With the money for trifling pivots given to the others."""
        cost = self.constraints.cost
        kept = amounts * (amounts * self.constraints.costs >= TRIFLE * cost(amounts))
        return kept * cost(amounts) / (cost(kept) or 1)

    def _line_search(self, centre: Floats, proposals: list[Floats]) -> None:
        """Score each proposal and points on the way to it, rounded down and up."""
        amounts = np.vstack([centre + np.outer(STEP_LENGTHS, end - centre) for end in proposals])
        self._add(amounts, np.ceil(amounts), amounts * 1.01)

    def _add(self, *amounts: Floats) -> None:
        self.score(self.constraints.round_down(np.vstack(amounts)))

    def _effects(self, centre: Floats, funds: float) -> _Effects:
        constraints = self.constraints
        moves = np.outer(STEPS, np.minimum(funds / constraints.costs, constraints.maximum))
        moved = centre + np.sign(moves) * np.ceil(np.abs(moves))
        levels = constraints.round_down(np.vstack([constraints.zero, moved]))
        places = np.broadcast_to(np.arange(len(centre)), levels.shape)
        places, amount = np.unique([places.ravel(), levels.ravel()], axis=1)
        pivot = places.astype(np.intp)
        probes = np.tile(centre, (len(pivot), 1))
        probes[np.arange(len(pivot)), pivot] = amount
        scores = self.score(np.vstack([centre, probes]))
        # The mix without data has no score; it counts as the worst that there is.
        scores = np.where(np.isnan(scores), np.nan_to_num(np.fmin.reduce(self.expected)), scores)
        spending = amount * constraints.costs[pivot]
        return _Effects(centre, scores[0], pivot, amount, spending, scores[1:] - scores[0])

    def _propose(self, effects: _Effects, goal: Goal, budget: float) -> Floats:
        problem = self.problem
        gain = -goal.penalty * effects.spending / (self.budget or 1)
        # A bound is a score, the targets that should reach it, and the price of falling short.
        targets = np.arange(len(problem.targets))
        floors = problem.floors + self.margins
        bounds = [
            (floors[target], targets == target, HARD_PENALTY if goal.hard[target] else 1)
            for target in np.flatnonzero(problem.floored)
        ]
        if not goal.cheapest:
            gain -= goal.penalty * (effects.amount > 0)
            if problem.objective == "mean":
                gain += effects.change @ problem.weights
            else:
                beyond = effects.base.max() + np.abs(effects.change).sum()
                bounds.append((beyond, problem.weights > 0, 1))
        return self._solve(effects, gain, budget, *bounds, least=self._least(goal))

    def _solve(
        self,
        effects: _Effects,
        gain: Floats,
        budget: float,
        *bounds: tuple[float, Mask, float],
        least: float = 0,
    ) -> Floats:
        """The amounts with the most gain, as a blend of each pivot's probed amounts."""
        constraints, probes = self.constraints, len(gain)
        rows = [np.pad([effects.spending, effects.amount], [(0, 0), (0, len(bounds))])]
        limits = [budget, constraints.max_total]
        if least > 0:
            rows.append(-rows[0][1:])
            limits.append(-least)
        for slack, (score, targets, _) in zip(np.eye(len(bounds)), bounds, strict=True):
            changes = effects.change[:, targets].T
            rows.append(-np.hstack([changes, np.tile(slack, (len(changes), 1))]))
            limits.extend(effects.base[targets] - score)
        blend = np.eye(len(constraints.pivots))[effects.pivot].T
        found = linprog(
            # The solver's tolerance is absolute, and gains are small.
            1000 * np.r_[-gain, [price for *_, price in bounds]],
            np.vstack(rows),
            limits,
            np.pad(blend, [(0, 0), (0, len(bounds))]),
            np.ones(len(blend)),
        )
        return blend @ (found.x[:probes] * effects.amount) if found.success else effects.centre
