"""Rank single pivots for a set of targets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perfpred.planning.explaining import SUBJECTS
from perfpred.planning.question import Question
from perfpred.planning.result import PivotRanking
from perfpred.predictors.basis import Kind


def rank_pivots(
    question: Question, pivots: list[str], labels: Mapping[str, str], *, amounts_given: bool
) -> PivotRanking:
    """The pivots by their objective, after those that reach the floors."""
    answer = question.answer(pivots)
    signed = question.sign * answer["predicted"]
    missed = question.shortfall(signed) > 0
    names = np.array([labels[pivot] for pivot in pivots])
    ranking = pd.DataFrame({"pivot": names, **question.summarise(answer)})
    measured = np.char.startswith(answer["basis"].astype(str), Kind.MEASURED.label)
    ranking["measured"] = measured.sum(axis=1)
    if question.floored.any():
        ranking["floors_met"] = ~missed.any(axis=1)
    order = np.lexsort([-question.value(signed), missed.sum(axis=1)])
    ranking = ranking.iloc[order].reset_index(drop=True)
    ranking.insert(0, "place", ranking.index + 1)

    top, to_user = order[0], question.sheet.metric.to_user
    targets = pd.DataFrame(
        {
            "target": question.targets.values(),
            "weight": question.weights,
            **{column: to_user(answer[column][top]) for column in ("predicted", "lower", "upper")},
            "best_pivot": names[signed.argmax(axis=0)],
            "best": question.shown(signed.max(axis=0)),
            "basis": answer["basis"][top],
        }
    )
    sentences = [
        f"Fine-tune on {names[top]}: expect {SUBJECTS[question.objective]} to be "
        f"{ranking['score'][0]:.4g}."
    ]
    floors = question.shown(question.floors)
    sentences += [
        f"The floor of {floors[row.Index]:g} for {row.target} is not reached: the best reachable "
        f"score for it alone is {row.best:.4g}, with {row.best_pivot}."
        for row in targets[missed[top]].itertuples()
    ]
    unused = "The scores state no amounts of data, so budget, mix, costs and caps play no part."
    return PivotRanking(
        summary=" ".join(sentences),
        notes=(unused,) if amounts_given else (),
        pivot=str(names[top]),
        objective=question.objective,
        floors_met=not missed[top].any(),
        coverage=question.coverage,
        ranking=ranking,
        targets=targets,
    )
