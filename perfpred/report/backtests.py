"""A predictor's errors on held-out scores of its own table, beside two baselines'."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import special

from perfpred.evaluation import evaluate
from perfpred.evaluation.metrics import losses_of
from perfpred.evaluation.result import BASELINE
from perfpred.languages import Language
from perfpred.predictors import TrainedPredictor
from perfpred.predictors.baselines import additive_scores
from perfpred.predictors.basis import Kind
from perfpred.predictors.intervals import FEWEST
from perfpred.protocols import split
from perfpred.report.units import Unit
from perfpred.scores import CELL, RUN
from perfpred.scores.matrix import ScoreMatrix, has_own_data

RIVAL = "additive"
"""What a careful person would do in a spreadsheet: the language's mean plus the run's offset."""

CONFIDENCE = 0.975
MOST_RUNS, MOST_LANGUAGES, MOST_TASKS = 10, 200, 5
"""`smaller` asks about a random sample of this size, since the prior answers run by run."""

Grade = Literal["far better", "better", "unproven", "no better", "untested"]


@dataclass(frozen=True, eq=False)
class Backtest:
    """Mean absolute errors on the user's scale, in which each language weighs the same.

    `by_language` has the predictor's by English name, worst first. `coverage` is the share that
    the intervals held; NaN where they were sized on these very scores, or there are none.
    """

    error: float
    baseline_error: float
    rival_error: float
    grade: Grade
    cells: int
    by_language: pd.Series
    coverage: float

    @classmethod
    def of(cls, errors: pd.DataFrame, unit: Unit, coverage: float = np.nan) -> Self:
        """From each cell's `target` and its stored errors: `own`, `BASELINE` and `RIVAL`."""
        means = errors.set_index("target").abs().groupby("target").mean() * unit.scale
        own, baseline, rival = means[["own", BASELINE, RIVAL]].mean()
        worst = means["own"].sort_values(ascending=False, kind="stable")
        named = worst.rename(lambda key: Language.from_key(key).name)
        grade = _grade(own, baseline, means[BASELINE] - means["own"])
        return cls(own, baseline, rival, grade, len(errors), named, coverage)


def of_calibration(
    trained: TrainedPredictor, kind: Kind, cells: pd.DataFrame, unit: Unit
) -> Backtest | None:
    """On the scores that sized the intervals of these cells, with baselines on the same folds."""
    predictor = trained.predictor
    parts = [
        _calibration_errors(trained, matrix, kind)
        for matrix, _ in predictor.matrices.assign(cells)
        if matrix is not None and predictor.calibration(matrix, kind).cases >= FEWEST
    ]
    return Backtest.of(pd.concat(parts), unit) if parts else None


def _calibration_errors(trained: TrainedPredictor, matrix: ScoreMatrix, kind: Kind) -> pd.DataFrame:
    held, frame = trained.predictor.held_out(matrix, kind), matrix.table.frame
    means, additive, highest = [], [], 1 if matrix.metric.bounded else None
    for fold in held.folds:
        known = matrix.take(fold.train(len(frame)))
        means.append(np.full(len(fold.test), known.table.frame["score"].mean()))
        additive.append(additive_scores(known, frame.iloc[fold.test]).clip(0, highest))
    test = frame.iloc[held.rows]
    guesses = {"own": held.predicted, BASELINE: np.hstack(means), RIVAL: np.hstack(additive)}
    errors = pd.DataFrame({name: guess - test["score"] for name, guess in guesses.items()})
    errors["target"] = test["target"]
    # A run with data in a language says little of the error where it has none.
    transfer = ~has_own_data(test)
    return errors[transfer] if kind.unseen and transfer.any() else errors


def of_smaller(
    trained: TrainedPredictor, models: Collection[str], unit: Unit, coverage: float
) -> Backtest | None:
    """From the largest languages, on a sample of the rest: these models', if they have any."""
    predictor, frame = trained.predictor, trained.table.frame
    table = trained.table.take(frame["task"].isin(unit.tasks).to_numpy())
    folds, rng = split(table, "smaller").folds, np.random.default_rng(predictor.seed)
    if not folds:
        return None
    test = table.frame.assign(row=np.arange(len(table))).iloc[folds[0].test]
    test = test[~has_own_data(test)]
    if (meant := test["model"].isin(models)).any():
        test = test[meant]
    for columns, most in (["task"], MOST_TASKS), (RUN, MOST_RUNS), (["target"], MOST_LANGUAGES):
        groups = test.groupby(columns).ngroup()
        test = test[groups.isin(rng.permutation(groups.max() + 1)[:most])]

    kept = folds[0].train(len(table))
    known = {Language.from_key(key).code for key in table.frame["target"][kept].unique()}
    kept[test["row"]] = True
    rows = evaluate(
        table.take(kept),
        model=trained.profile,
        predictors=[predictor.name, RIVAL],
        protocols=f"smaller:{len(known)}",
        coverage=coverage,
        seed=predictor.seed,
        params={predictor.name: predictor.params},
    ).rows
    errors = rows.assign(error=rows["predicted"] - rows["score"])
    errors = errors.pivot(index=CELL, columns="predictor", values="error")
    errors = errors.assign(own=errors[predictor.name]).reset_index("target")
    own = rows[rows["predictor"] == predictor.name]
    held = losses_of(own, coverage)["coverage"].groupby(own["target"]).mean().mean()
    return Backtest.of(errors, unit, held)


def _grade(error: float, baseline: float, gains: pd.Series) -> Grade:
    """A lead counts if a one-sided t test over languages, whose errors move together, finds it."""
    if error >= baseline or np.isclose(error, baseline):
        return "no better"
    if not gains.mean() > special.stdtrit(len(gains) - 1, CONFIDENCE) * gains.sem():
        return "unproven"
    return "far better" if error <= baseline / 2 else "better"
