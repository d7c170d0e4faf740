"""Choose the mixes that teach a predictor the most."""

from collections.abc import Mapping

import numpy as np

from perfpred.errors import InputError

SMALLEST_TOTAL = 32
MOST_PIVOTS = 16
MOST_MIXES = 100_000
# Multiples of these two numbers, modulo 1, cover the unit square evenly however early one stops.
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])


def design_mixes(sizes: Mapping[str, int], count: int, *, seed: int = 0) -> list[dict[str, int]]:
    """`count` different mixes of pivots that have `sizes` sentences each.

    The number of pivots and the total are spread evenly on a log scale. A mix holds at most half
    of the pivots (or two), the least used so far, so each is absent from a good share of the mixes.
    A larger `count` only adds mixes at the end.
    """
    if not 1 <= count <= MOST_MIXES:
        raise InputError(f"The number of mixes must be from 1 to {MOST_MIXES:,}, not {count:,}.")
    rng = np.random.default_rng(seed)
    pivots = sorted(sizes)
    available = np.array([sizes[pivot] for pivot in pivots])
    widest = min(len(pivots), max(2, len(pivots) // 2), MOST_PIVOTS)
    uses = np.zeros(len(pivots))
    mixes: dict[tuple[tuple[str, int], ...], None] = {}
    for attempt in range(20 * count):
        breadth, depth = (0.5 + attempt * _STEPS) % 1
        # Noise above 1 lets pivots that were last used together meet others.
        order = np.argsort(uses + 2 * rng.random(len(pivots)))
        chosen = np.sort(order[: int((widest + 1) ** breadth)])
        most = available[chosen].sum()
        least = min(SMALLEST_TOTAL, most / 4)
        shares = rng.dirichlet(np.ones(len(chosen)))
        amounts = np.clip(np.rint(shares * least * (most / least) ** depth), 1, available[chosen])
        mixes[tuple((pivots[i], int(n)) for i, n in zip(chosen, amounts, strict=True))] = None
        uses[chosen] += 1
        if len(mixes) == count:
            return [dict(mix) for mix in mixes]
    raise InputError(
        f"These pivots gave only {len(mixes)} different mixes. Ask for fewer, or add pivots."
    )
