"""Find the best purchase in few calls to the predictor.

Each round changes one pivot at a time around the best purchase so far. A linear programme adds
those effects up into proposals, and the predictor scores them. Only purchases that it has scored
are ever chosen, so the programme's simplifications can cost a little gain but never break a limit.
"""

from dataclasses import dataclass

import numpy as np

from perfpred.planning.market import Market
from perfpred.planning.question import Question
from perfpred.predictors.basis import Mask
from perfpred.predictors.sheets import Floats, Positions

REACHES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32, 1 / 256)
"""How far each round looks, as a share of the money spent."""

STEPS = np.array([-1, -0.4, -0.1, 0, 0.1, 0.4, 1])
STRIDES = np.array([1, 0.7, 0.4, 0.15])
FIRM = 1000
"""What the programme loses per point below a firm floor, where the objective counts 1."""


@dataclass(frozen=True, eq=False)
class Goal:
    """Reach the `firm` floors, then get the highest score less tolls and other shortfalls.

    Each pivot bought pays the `toll`, and so does the whole budget, pro rata. It keeps a plan
    from collecting the predictor's small mistakes. A `cheapest` goal counts only the money.
    """

    firm: Mask
    toll: float
    cheapest: bool


@dataclass(frozen=True, eq=False)
class _Effects:
    """What setting one `pivot` to one `amount` does to the `base` scores of a `centre` purchase."""

    centre: Floats
    base: Floats
    pivot: Positions
    amount: Floats
    change: Floats


class Search:
    """The allowed `purchases` scored so far; the first is to buy nothing.

    Floors are judged on the scores that `predict` shows, and gains on those `expected` of a new
    run. They differ only for a mix that was measured.
    """

    def __init__(self, question: Question, market: Market, starts: Floats) -> None:
        self.question, self.market = question, market
        self.purchases = np.empty((0, len(market.pivots)))
        self.predicted = self.expected = np.empty((0, len(question.targets)))
        self.score(np.vstack([market.nothing, starts, market.lattice()]))

    def score(self, purchases: Floats) -> Floats:
        """The expected scores of whole purchases; those that are allowed are remembered."""
        mixes = [self.market.mix(purchase) for purchase in purchases]
        reruns = [self.question.rerun(mix) for mix in mixes]
        predicted, expected = np.split(self.question.estimate(mixes + reruns), 2)
        allowed = self.market.allows(purchases)
        self.purchases = np.vstack([self.purchases, purchases[allowed]])
        self.predicted = np.vstack([self.predicted, predicted[allowed]])
        self.expected = np.vstack([self.expected, expected[allowed]])
        return expected

    def best(self, goal: Goal, budget: float = np.inf) -> int:
        """The row of the best purchase so far that costs at most `budget`."""
        costs = self.market.cost(self.purchases)
        shortfall = self.question.shortfall(self.predicted)
        merit = -goal.toll * costs / (self.market.budget or 1) - shortfall[:, ~goal.firm].sum(1)
        if not goal.cheapest:
            bought = np.count_nonzero(self.purchases, axis=1)
            merit += self.question.value(self.expected) - goal.toll * bought
        return int(np.lexsort([-merit, shortfall[:, goal.firm].sum(axis=1), costs > budget])[0])

    def improve(self, goal: Goal) -> int:
        """Search, and give the row of the best purchase."""
        for reach in REACHES:
            centre = self.purchases[self.best(goal)]
            span = self._spent(centre) if reach < 1 else self.market.budget
            effects = self._effects(centre, reach * span)
            self._try(centre, [self._propose(effects, goal, self.market.budget)])
        return self.best(goal)

    def trace(self, goal: Goal, centre: Floats, budgets: Floats) -> list[int]:
        """The row of a good purchase for each budget, found from the plan at `centre`."""
        effects = self._effects(centre, self._spent(centre))
        shrunk = np.outer(budgets / (self._spent(centre) or 1), centre)
        proposals = np.array([self._propose(effects, goal, budget) for budget in budgets])
        self.score(self.market.whole(np.vstack([proposals, shrunk, (proposals + shrunk) / 2])))
        return [self.best(goal, budget) for budget in budgets]

    def reachable(self, centre: Floats, targets: Positions) -> Floats:
        """Each target's best score, after seeking it for each of `targets` alone."""
        effects = self._effects(centre, self.market.budget)
        gains = [effects.change[:, target] for target in targets]
        self._try(centre, [self._solve(effects, gain, self.market.budget) for gain in gains])
        return np.fmax.reduce(self.predicted)

    def _spent(self, purchase: Floats) -> float:
        """The money that sets the scale of a probe: the purchase's cost, or else the budget."""
        return float(self.market.cost(purchase)) or self.market.budget

    def _try(self, centre: Floats, proposals: list[Floats]) -> None:
        """Score each proposal and points on the way to it, rounded down and up."""
        amounts = np.vstack([centre + np.outer(STRIDES, aim - centre) for aim in proposals])
        self.score(self.market.whole(np.vstack([amounts, np.ceil(amounts), amounts * 1.01])))

    def _effects(self, centre: Floats, money: float) -> _Effects:
        market = self.market
        moves = np.outer(STEPS, np.minimum(money / market.costs, market.most))
        moved = centre + np.sign(moves) * np.ceil(np.abs(moves))
        levels = market.whole(np.vstack([market.nothing, market.least, moved]))
        places = np.broadcast_to(np.arange(len(centre)), levels.shape)
        places, amount = np.unique([places.ravel(), levels.ravel()], axis=1)
        pivot = places.astype(np.intp)
        probes = np.tile(centre, (len(pivot), 1))
        probes[np.arange(len(pivot)), pivot] = amount
        scores = self.score(np.vstack([centre, probes]))
        # The mix without data has no score; it counts as the worst that there is.
        scores = np.where(np.isnan(scores), np.nan_to_num(np.fmin.reduce(self.expected)), scores)
        return _Effects(centre, scores[0], pivot, amount, scores[1:] - scores[0])

    def _propose(self, effects: _Effects, goal: Goal, budget: float) -> Floats:
        question, market = self.question, self.market
        gain = -goal.toll * effects.amount * market.costs[effects.pivot] / (market.budget or 1)
        # A bound is a score, the targets that should reach it, and the price of falling short.
        targets = np.arange(len(question.targets))
        bounds = [
            (question.floors[target], targets == target, FIRM if goal.firm[target] else 1)
            for target in np.flatnonzero(question.floored)
        ]
        if not goal.cheapest:
            gain -= goal.toll * (effects.amount > 0)
            if question.objective == "mean":
                gain += effects.change @ question.weights
            else:
                beyond = effects.base.max() + np.abs(effects.change).sum()
                bounds.append((beyond, question.weights > 0, 1))
        return self._solve(effects, gain, budget, *bounds)

    def _solve(
        self, effects: _Effects, gain: Floats, budget: float, *bounds: tuple[float, Mask, float]
    ) -> Floats:
        """The amounts with the most gain, as a blend of each pivot's probed amounts."""
        from scipy.optimize import linprog

        market, probes = self.market, len(gain)
        spending = [effects.amount * market.costs[effects.pivot], effects.amount]
        rows = [np.pad(spending, [(0, 0), (0, len(bounds))])]
        limits = [budget, market.room]
        for slack, (score, targets, _) in zip(np.eye(len(bounds)), bounds, strict=True):
            changes = effects.change[:, targets].T
            rows.append(-np.hstack([changes, np.tile(slack, (len(changes), 1))]))
            limits.extend(effects.base[targets] - score)
        blend = np.eye(len(market.pivots))[effects.pivot].T
        found = linprog(
            # The solver's tolerance is absolute, and gains are small.
            1000 * np.r_[-gain, [price for *_, price in bounds]],
            np.vstack(rows),
            limits,
            np.pad(blend, [(0, 0), (0, len(bounds))]),
            np.ones(len(blend)),
        )
        return blend @ (found.x[:probes] * effects.amount) if found.success else effects.centre
