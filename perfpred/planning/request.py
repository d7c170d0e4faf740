"""Read what a plan and a choice of runs are both asked: whom to serve, and what can be bought."""

from collections.abc import Mapping
from typing import get_args

import numpy as np

from perfpred.errors import InputError, unknown
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.constraints import Constraints
from perfpred.planning.problem import Objective, Problem
from perfpred.predictors import TrainedPredictor
from perfpred.predictors.questions import only, select_runs
from perfpred.scores import ScoreTable, parse_mix
from perfpred.scores.mixes import split_mix, written_amounts

MOST_PIVOTS = 300


def pose(
    trained: TrainedPredictor,
    targets: Languages,
    weights: PerLanguage,
    objective: Objective,
    model: str | None,
    task: str | None,
) -> Problem:
    """The problem of serving these targets, with no floors."""
    if objective not in get_args(Objective):
        raise unknown("objective", objective, get_args(Objective))
    table = trained.table
    runs = select_runs(table, model, task)
    wanted = parse_languages(table, targets, "targets")
    model, task = only("model", runs["model"]), only("task", runs["task"])
    shares = arguments.parse_weights(table, weights, list(wanted))
    floors = np.full(len(wanted), -np.inf)
    return Problem(trained, model, task, table.metrics[task], wanted, shares, objective, floors)


def parse_current(
    table: ScoreTable, mix: str | Mapping[str, float]
) -> tuple[dict[str, float], dict[str, str]]:
    """The amount and the user's spelling of each pivot of the current mix."""
    written = written_amounts(mix)
    if not written:
        return {}, {}
    if written[0][1] is None:
        raise InputError(f"The current mix needs amounts of data, as in {written[0][0]}:1000.")
    sizes = split_mix(parse_mix(mix, known={*table.targets, *table.pivots}))
    return sizes, parse_languages(table, [pivot for pivot, _ in written], "pivots of the mix")


def limits(
    problem: Problem,
    pivots: list[str],
    current: dict[str, float],
    costs: PerLanguage,
    caps: PerLanguage,
    budget: float | None,
    factor: float,
) -> Constraints:
    """What can be bought, up to `factor` times the largest amount and the largest total seen."""
    if not 0 < len(pivots) <= MOST_PIVOTS:
        raise InputError(
            f"A plan can choose among 1 to {MOST_PIVOTS} pivots, not {len(pivots)}. "
            "Name those that can be bought with --pivots."
        )
    table, seen = problem.trained.table, problem.matrix.amounts
    sizes = seen.to_numpy()
    if sizes.max() <= 1 and (sizes % 1).any():
        raise InputError(
            "Data is bought in whole units, and the mixes of these scores look like shares: no "
            "amount is above 1. Write them as counts, such as the sentences in each language."
        )
    # A price list may cover more pivots than this plan is allowed.
    listed = list(dict.fromkeys([*pivots, *table.pivots, *problem.targets]))
    price = arguments.parse_costs(table, costs, listed)[: len(pivots)]
    available = arguments.parse_numbers(table, caps, listed, "caps", default=np.inf)[: len(pivots)]

    held = np.array([current.get(pivot, 0) for pivot in pivots])
    totals, at_hand = sizes.sum(axis=1), sum(current.values())
    max_total = max(totals.max() * factor - at_hand, 0)
    maximum = np.clip(np.minimum(sizes.max() * factor - held, available), 0, max_total)
    funds = min(np.inf if budget is None else budget, maximum @ price, max_total * price.max())
    maximum = np.floor(np.minimum(maximum, funds / price) + 1e-9)
    largest = seen.max().reindex(pivots, fill_value=0).to_numpy()
    least = np.ceil(totals[totals > 0].min() / factor - at_hand)
    min_total = least if least <= min(maximum.sum(), max_total, funds / price.min()) else 0
    return Constraints(
        pivots, current, price, maximum, available, largest, min_total, max_total, float(funds)
    )
