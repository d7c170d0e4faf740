"""Rank single pivots for a set of targets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perfpred.planning.explain import SUBJECTS
from perfpred.planning.problem import Problem
from perfpred.planning.result import PivotRanking
from perfpred.predictors.basis import Kind


def rank_pivots(
    problem: Problem, pivots: list[str], labels: Mapping[str, str], *, amounts_given: bool
) -> PivotRanking:
    """The pivots by their objective, after those that reach the floors."""
    prediction = problem.predict(pivots)
    signed = problem.metric.sign * prediction["predicted"]
    missed = problem.shortfall(signed) > 0
    names = np.array([labels[pivot] for pivot in pivots])
    ranking = pd.DataFrame({"pivot": names, **problem.summarise(prediction)})
    measured = np.char.startswith(prediction["basis"].astype(str), Kind.MEASURED.label)
    ranking["measured"] = measured.sum(axis=1)
    if problem.floored.any():
        ranking["floors_met"] = ~missed.any(axis=1)
    order = np.lexsort([-problem.value(signed), missed.sum(axis=1)])
    ranking = ranking.iloc[order].reset_index(drop=True)
    ranking.insert(0, "place", ranking.index + 1)

    top, to_user = order[0], problem.metric.to_user
    targets = pd.DataFrame(
        {
            "target": problem.targets.values(),
            "weight": problem.weights,
            **{end: to_user(prediction[end][top]) for end in ("predicted", "lower", "upper")},
            "best_pivot": names[signed.argmax(axis=0)],
            "best": problem.to_user(signed.max(axis=0)),
            "basis": prediction["basis"][top],
        }
    )
    sentences = [
        f"Fine-tune on {names[top]}: expect {SUBJECTS[problem.objective]} to be "
        f"{ranking['score'][0]:.4g}."
    ]
    floors = problem.to_user(problem.floors)
    sentences += [
        f"The floor of {floors[row.Index]:g} for {row.target} is not reached: the best reachable "
        f"score for it alone is {row.best:.4g}, with {row.best_pivot}."
        for row in targets[missed[top]].itertuples()
    ]
    unused = "The scores state no amounts of data, so budget, mix, costs and caps play no part."
    return PivotRanking(
        summary=" ".join([*sentences, problem.direction]),
        notes=(unused,) if amounts_given else (),
        pivot=str(names[top]),
        objective=problem.objective,
        higher_is_better=problem.metric.sign > 0,
        floors_met=not missed[top].any(),
        coverage=problem.coverage,
        ranking=ranking,
        targets=targets,
    )
