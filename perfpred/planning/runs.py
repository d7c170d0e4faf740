"""Choose the mixes to train next: those that best tell apart the plans that may be best."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.explain import failure_notes
from perfpred.planning.outlook import Outlook
from perfpred.planning.problem import Objective
from perfpred.planning.request import limits, parse_current, pose
from perfpred.planning.result import NextRuns
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.scores.matrix import Floats
from perfpred.scores.mixes import spell_mix

MOST_RUNS, RANDOM_PURCHASES, DRAWS = 100, 120, 600

MOST_TARGETS = 20
"""This many of the heaviest targets stand for all."""

SMALLER = (1 / 4, 1 / 16)
"""Simple strategies are candidates at these shares of the budget too, to show the curves' bend."""

UNLIMITED = 1e6
"""Runs may be this many times the sizes seen: they are how larger sizes come to be seen."""


def next_runs(
    predictor: PredictorSource,
    targets: Languages,
    *,
    budget: float,
    runs: int = 5,
    mix: str | Mapping[str, float] | None = None,
    pivots: Languages | None = None,
    costs: PerLanguage = None,
    caps: PerLanguage = None,
    weights: PerLanguage = None,
    objective: Objective = "mean",
    model: str | None = None,
    task: str | None = None,
) -> NextRuns:
    """The `runs` mixes whose scores would most improve the plan that the other arguments ask for.

    `predictor`, `targets`, `budget`, `mix`, `costs`, `caps`, `weights`, `objective`, `model` and
    `task` are those of `plan`, and each run keeps to them. `pivots` are by default the table's and
    the targets. One measured run is enough.
    """
    trained = open_predictor(predictor, model=model)
    table = trained.table
    problem = pose(trained, targets, weights, objective, model, task)
    if not any(":" in each for each in problem.matrix.mixes):
        raise InputError(
            "Runs are chosen from scores whose mixes have amounts, and these have none. Add a mix "
            "column, such as en:500; one run is enough."
        )
    if not 1 <= runs <= MOST_RUNS:
        raise InputError(f"The number of runs must be from 1 to {MOST_RUNS}, not {runs}.")
    arguments.check_budget(budget)
    named = {} if pivots is None else parse_languages(table, pivots, "pivots")
    allowed = list(named or dict.fromkeys([*problem.matrix.table.pivots, *problem.targets]))
    current, spelled = parse_current(table, mix or "")
    constraints = limits(problem, allowed, current, costs, caps, budget, UNLIMITED)
    labels = {**table.labels, **problem.targets, **spelled, **named}
    problem, failed = problem.without_failed_runs()

    purchases = _candidates(Outlook(problem, constraints))
    mixes = np.array([constraints.mix(purchase) for purchase in purchases])
    fresh = ~np.isin(mixes, problem.matrix.runs)
    if not (fresh.any() and constraints.maximum.any()):
        raise InputError(
            "The budget and the caps leave no mix to buy but those run. Raise --budget or --caps."
        )
    kept = np.sort(np.argsort(-problem.weights, kind="stable")[:MOST_TARGETS])
    few = replace(
        problem,
        targets=dict(np.array(list(problem.targets.items()))[kept].tolist()),
        weights=problem.weights[kept] / problem.weights[kept].sum(),
    )
    chosen, stds = _pick(Outlook(few, constraints), purchases, fresh, runs)
    stds = stds * problem.metric.scale
    frame = pd.DataFrame({"mix": [spell_mix(each, labels) for each in mixes[chosen]]})
    frame = frame.assign(cost=constraints.cost(purchases[chosen]), uncertainty=stds[1:])
    notes = failure_notes([spell_mix(each, labels) for each in failed])
    notes += ["The budget and the caps allow no further mix."] * (len(chosen) < runs)
    return NextRuns(
        summary=(
            f"Train {'this mix' if len(chosen) == 1 else f'these {len(chosen)} mixes'}, score "
            "every target, add the scores to the table, and plan again. The uncertainty between "
            f"the plans that may be best should fall from {stds[0]:.2g} to {stds[-1]:.2g}."
        ),
        notes=tuple(notes),
        before=float(stds[0]),
        after=float(stds[-1]),
        runs=frame,
    )


def _candidates(outlook: Outlook) -> Floats:
    """Purchases that could be the plan or a run: simple ones, and random splits of the budget."""
    constraints, rng = outlook.constraints, np.random.default_rng(0)
    budget, count = constraints.budget, len(constraints.pivots)
    simple = [[*outlook.strategies(share * budget).values()] for share in (1, *SMALLER)]
    alone = np.array([constraints.all_on(place, budget) for place in range(count)])
    # Random splits favour the pivots that promise most on their own.
    values = outlook.problem.value(outlook.expected(alone))
    ranks = np.argsort(np.argsort(-np.nan_to_num(values, nan=-np.inf)))
    wanted = np.isin(constraints.pivots, list(outlook.problem.targets))
    appeal = (1 / (1 + ranks) + wanted) * (constraints.maximum > 0) + 1e-9
    spreads = np.geomspace(1, 10, RANDOM_PURCHASES)
    shares = np.array([rng.dirichlet(spread * appeal / appeal.sum()) for spread in spreads])
    random = shares * (shares > 0.02) * budget / constraints.costs
    found = constraints.round_down(np.vstack([constraints.zero, *simple, alone, random]))
    found = np.unique(found[constraints.feasible(found)], axis=0)
    return found if constraints.current else found[found.any(axis=1)]


def _pick(
    outlook: Outlook, purchases: Floats, fresh: np.ndarray, count: int
) -> tuple[list[int], Floats]:
    """Greedily, the runs that remove most variance from the differences between likely plans.

    Each plan counts by how often it is the best in a draw. The draws are an ensemble, which a
    square-root Kalman filter shrinks for each run; no score is needed for that.
    """
    draws = outlook.draws(purchases, DRAWS)
    values = outlook.problem.value(draws)
    wins = np.bincount(values.argmax(axis=1), minlength=len(purchases)) + 0.1
    wins = wins / wins.sum()
    contrasts = (values - values.mean(axis=0)) / np.sqrt(DRAWS)
    contrasts = (contrasts - (contrasts @ wins)[:, None]) * np.sqrt(wins)
    noise = outlook.noise(purchases)
    factors = np.linalg.cholesky(noise @ noise.mT + 1e-12 * np.eye(noise.shape[1]))
    deviations = (draws - draws.mean(axis=0)).transpose(1, 2, 0) / np.sqrt(DRAWS)
    scores = np.linalg.solve(factors, deviations)

    chosen, stds, fresh = [], [np.linalg.norm(contrasts)], fresh.copy()
    for _ in range(min(count, fresh.sum())):
        cross = scores @ contrasts
        covariance = scores @ scores.mT + np.eye(scores.shape[1])
        removed = (cross * np.linalg.solve(covariance, cross)).sum(axis=(1, 2))
        chosen.append(int(np.where(fresh, removed, -1).argmax()))
        fresh[chosen[-1]] = False
        _, sizes, directions = np.linalg.svd(scores[chosen[-1]], full_matrices=False)
        shrink = directions.T * (1 - (1 + sizes**2) ** -0.5)
        contrasts -= shrink @ (directions @ contrasts)
        scores -= scores @ shrink @ directions
        stds.append(np.linalg.norm(contrasts))
    return chosen, np.array(stds)
