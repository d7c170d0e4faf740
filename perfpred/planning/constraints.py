"""What can be bought: whole amounts per pivot, within a budget, caps and the sizes seen."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perfpred.languages import Language
from perfpred.scores.matrix import Floats, Mask
from perfpred.scores.mixes import join_mix

LATTICE_POINTS = 500


@dataclass(frozen=True, eq=False)
class Constraints:
    """The limits on a purchase, which is a row of amounts to add to `current`, one per pivot.

    A purchase has up to `maximum` of each pivot, and at most `max_total` in all. The cheapest one
    for a floor has at least `min_total`, as nothing shows what a smaller mix would score.
    `caps` are what is on offer, whatever the sizes `seen`, the most of each in a measured mix.
    """

    pivots: list[str]
    current: Mapping[str, float]
    costs: Floats
    maximum: Floats
    caps: Floats
    seen: Floats
    min_total: float
    max_total: float
    budget: float

    @cached_property
    def zero(self) -> Floats:
        """The purchase of no data."""
        return np.zeros(len(self.pivots))

    def cost(self, purchases: Floats) -> Floats:
        """What each purchase costs, rounded so that thirty at 0.1 fit a budget of 3."""
        return (purchases @ self.costs).round(9)

    def feasible(self, purchases: Floats) -> Mask:
        """Which of these rounded purchases keep to the limits."""
        fits = (purchases <= self.maximum).all(axis=-1) & (purchases.sum(axis=-1) <= self.max_total)
        return fits & (self.cost(purchases) <= self.budget)

    def round_down(self, amounts: Floats) -> Floats:
        """The amounts rounded down to what each pivot offers."""
        return np.floor(amounts + 1e-9).clip(0, self.maximum)

    def mix(self, purchase: Floats) -> str:
        """The current mix with the purchase added."""
        sizes = dict(self.current)
        for place in np.flatnonzero(purchase):
            pivot = self.pivots[place]
            sizes[pivot] = sizes.get(pivot, 0) + purchase[place]
        return join_mix(sizes)

    def split(self, chosen: Mask, budget: float) -> Floats:
        """The same money for each chosen pivot; what one cannot take goes to the others."""
        low, high, best = 0.0, 2 * budget, self.zero
        for _ in range(60):
            share = (low + high) / 2
            purchase = np.minimum(np.floor(chosen * share / self.costs), self.maximum)
            if self.feasible(purchase) and self.cost(purchase) <= budget:
                low, best = share, purchase
            else:
                high = share
        return best

    def all_on(self, place: int, budget: float) -> Floats:
        """As much of one pivot as the money and its cap allow, even past the sizes seen."""
        amounts = np.floor(np.minimum(budget / self.costs + 1e-9, self.caps))
        return amounts * (np.arange(len(amounts)) == place)

    def strategies(self, wanted: Sequence[str], budget: float) -> dict[str, Floats]:
        """What each simple strategy buys. The first is the equal split, over `wanted` if it can."""
        own, every = np.isin(self.pivots, wanted) & (self.caps >= 1), self.caps >= 1
        found = {"equal split": self.split(own if own.any() else every, budget)}
        if own.any() and (own != every).any():
            found["equal split, all pivots"] = self.split(every, budget)
        english = np.array([Language.from_key(pivot).code == "eng" for pivot in self.pivots])
        if english.any():
            found["all on English"] = self.all_on(int(english.argmax()), budget)
        held = [self.current.get(pivot, 0) for pivot in self.pivots]
        largest = np.lexsort(np.vstack([english, self.seen, held]))[-1]
        if not english[largest] and (held[largest] or self.seen[largest]):
            found["all on the largest pivot"] = self.all_on(largest, budget)
        return found

    def lattice(self) -> Floats:
        """Every purchase if there are few, or else each partition of the budget in a few parts."""
        if math.prod(int(maximum) + 1 for maximum in self.maximum) <= LATTICE_POINTS:
            amounts = itertools.product(*(range(int(maximum) + 1) for maximum in self.maximum))
            return np.array(list(amounts), float)
        count, parts = len(self.pivots), 1
        while math.comb(count + parts + 1, count) <= LATTICE_POINTS:
            parts += 1
        draws = itertools.combinations_with_replacement(range(count + 1), parts)
        shares = np.array([np.bincount(draw, minlength=count + 1)[:count] for draw in draws])
        return shares / parts * self.budget / self.costs
