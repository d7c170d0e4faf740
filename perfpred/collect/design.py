"""Choose the mixes that teach a predictor the most."""

from collections.abc import Iterator, Mapping
from itertools import count as counter
from itertools import cycle, islice

import numpy as np

from perfpred.errors import InputError, unknown
from perfpred.languages import resolve

DESIGNS = ("spread", "practical")
SMALLEST_TOTAL = 32
MOST_PIVOTS = 16
MOST_MIXES = 100_000
# Multiples of these two numbers, modulo 1, cover the unit square evenly however early one stops.
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])

Draws = Iterator[tuple[np.ndarray, np.ndarray]]
"""Endless mixes: the positions of some pivots, and about how many sentences each gives."""


def design_mixes(
    sizes: Mapping[str, int], count: int, *, seed: int = 0, design: str = "spread"
) -> list[dict[str, int]]:
    """`count` different mixes of pivots that have `sizes` sentences each.

    In the design `spread`, the number of pivots and the total are spread evenly on a log scale.
    A mix holds at most half of the pivots (or two), the least used so far, so each is absent from
    a good share of the mixes. `practical` takes turns among those, mixes that are mostly one
    language, and English (or else the largest pivot) with a little of each of some others.
    A larger `count` only adds mixes at the end.
    """
    if not 1 <= count <= MOST_MIXES:
        raise InputError(f"The number of mixes must be from 1 to {MOST_MIXES:,}, not {count:,}.")
    if design not in DESIGNS:
        raise unknown("design", design, DESIGNS)
    rng = np.random.default_rng(seed)
    pivots = sorted(sizes)
    available = np.array([sizes[pivot] for pivot in pivots])
    families = [_spread(available, rng)]
    if design == "practical" and len(pivots) > 1:
        base = max(pivots, key=lambda pivot: (resolve(pivot).code == "eng", sizes[pivot]))
        families += [_mostly_one(available, rng), _topped_up(available, pivots.index(base), rng)]
    mixes: dict[tuple[tuple[str, int], ...], None] = {}
    for chosen, wanted in islice(map(next, cycle(families)), 20 * count):
        amounts = np.clip(np.rint(wanted), 1, available[chosen])
        mix = sorted((pivots[i], int(n)) for i, n in zip(chosen, amounts, strict=True))
        mixes[tuple(mix)] = None
        if len(mixes) == count:
            return [dict(mix) for mix in mixes]
    raise InputError(
        f"These pivots gave only {len(mixes)} different mixes. Ask for fewer, or add pivots."
    )


def _spread(available: np.ndarray, rng: np.random.Generator) -> Draws:
    widest = min(len(available), max(2, len(available) // 2), MOST_PIVOTS)
    uses = np.zeros(len(available))
    for breadth, depth in _unit_square():
        chosen = _least_used(uses, int((widest + 1) ** breadth), rng)
        yield chosen, rng.dirichlet(np.ones(len(chosen))) * _total(available[chosen].sum(), depth)


def _mostly_one(available: np.ndarray, rng: np.random.Generator) -> Draws:
    """One language, alone or with up to three others that share 2% to 30% of the mix."""
    leads, uses = np.zeros(len(available)), np.zeros(len(available))
    for breadth, depth in _unit_square():
        [main] = _least_used(leads, 1, rng)
        others = _least_used(uses, int(min(4, len(available)) * breadth), rng, without=main)
        amount, share = _total(available[main], np.sqrt(depth)), rng.uniform(0.02, 0.3)
        rest = rng.dirichlet(np.ones(len(others))) * amount * share / (1 - share)
        yield np.append(others, main), np.append(rest, amount)


def _topped_up(available: np.ndarray, base: int, rng: np.random.Generator) -> Draws:
    """The base, and 1% to 50% as much of each of some others, from one of them to all."""
    uses = np.zeros(len(available))
    for breadth, depth in _unit_square():
        # Stretched, so that about one in six has every pivot.
        count = round((len(available) - 1) ** min(1, 1.2 * breadth))
        others = _least_used(uses, count, rng, without=base)
        # Half of these mixes have all of the base, which people seldom hold back.
        amount = _total(available[base], min(1, rng.uniform(0, 2)))
        yield np.append(others, base), np.append([amount / 100 * 50**depth] * len(others), amount)


def _unit_square() -> Iterator[np.ndarray]:
    return ((0.5 + step * _STEPS) % 1 for step in counter())


def _least_used(
    uses: np.ndarray, count: int, rng: np.random.Generator, *, without: int = -1
) -> np.ndarray:
    """Choose `count` pivots, and add that to their `uses`."""
    # Noise above 1 lets pivots that were last used together meet others.
    order = np.argsort(uses + 2 * rng.random(len(uses)))
    chosen = np.sort(order[order != without][:count])
    uses[chosen] += 1
    return chosen


def _total(most: int, depth: float) -> float:
    """From a few sentences at a `depth` of 0 to `most` at 1, evenly on a log scale."""
    least = min(SMALLEST_TOTAL, most / 4)
    return least * (most / least) ** depth
