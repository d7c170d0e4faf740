"""Ask the components, weigh them, and size each cell's error (equation 10)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.optimize import nnls

from perfpred.predictors.auto.component import Block, Component
from perfpred.predictors.auto.components import COMPONENTS
from perfpred.predictors.auto.components.curves import LearningCurves
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.basis import Kind
from perfpred.scores.matrix import Floats, Positions, ScoreMatrix, amounts, has_own_data

ROUNDS, SMOOTHING, RIDGE = 8, 0.05, 0.01
"""Of the reweighted least squares: its rounds, the floor under an error, relative to the mean,
and a penalty that splits the weight between estimates that are the same."""


class Candidates(NamedTuple):
    """Some cells' estimates and prior weights, by component and variant, and their deviation."""

    means: dict[str, Floats]
    prior: dict[str, float]
    std: Floats


def serving(kind: Kind, matrix: ScoreMatrix) -> list[type[Component]]:
    """The components that estimate this kind of query about this matrix."""
    return [component for component in COMPONENTS if component.serves(kind, matrix)]


def ask(
    components: list[type[Component]], data: TrainingData, cells: pd.DataFrame, *, with_std: bool
) -> Candidates:
    """What the components make of these cells, taken from the block of runs by targets."""
    block, run, target = Block.around(data.matrix, cells)
    block = replace(block, with_std=with_std)
    means, prior, stds = {}, {}, []
    for component in components:
        found = data.fitted(component).predict(data, block)
        stds += [] if found.std is None else [found.std[run, target] + 1e-6]
        for variant, mean in found.means.items():
            name = f"{component.name} {variant}".strip()
            means[name], prior[name] = mean[run, target], not component.fallback
    return Candidates(means, {k: v / sum(prior.values()) for k, v in prior.items()}, stds[0])


@dataclass(frozen=True)
class Blend:
    """Weights that sum to 1, and factors on the deviation per run, per target, and by own data.

    Each list of factors ends in 1, for a run or target that has none. Both dicts are empty where
    nothing could be held out.
    """

    weights: dict[str, float]
    factors: dict[str, Floats]

    @classmethod
    def fit(
        cls, data: TrainingData, kind: Kind, held: Positions, candidates: Candidates
    ) -> tuple[Blend, Floats]:
        """The blend for held-out rows of the matrix's table, and their standardised errors."""
        matrix, hyper, frame = data.matrix, data.hyper, data.matrix.table.frame.iloc[held]
        scores, (rows, columns) = frame["score"].to_numpy(), (p[held] for p in matrix.places)
        cases = len(np.unique(kind.cases(rows, columns)))
        means = np.array(list(candidates.means.values()))
        prior = np.array(list(candidates.prior.values()))
        share = cases / (cases + hyper.blend_prior_cases)
        weights = share * _least_absolute((means - scores).T, prior) + (1 - share) * prior
        errors = (scores - weights @ means) / candidates.std
        labels, factors = {"own": (has_own_data(frame) * 1, 2)}, {}
        if not kind.by_language:
            labels["target"] = columns, len(matrix.targets)
        if kind is Kind.MISSING_CELL:
            labels["run"] = rows, len(matrix.runs)
        for name, (label, count) in labels.items():
            size = np.abs(errors) / (np.abs(errors).mean() + 1e-12)
            total = np.bincount(label, size, count) + hyper.std_prior_cells
            cells = np.bincount(label, minlength=count) + hyper.std_prior_cells
            factors[name] = np.r_[total / cells, 1]
            # Each error is sized by the other errors alone, as a new cell's will be.
            errors = errors / ((total[label] - size) / (cells[label] - 1))
        return cls(dict(zip(candidates.means, weights.tolist(), strict=True)), factors), errors

    def mean(self, candidates: Candidates) -> Floats:
        """The weighted mean of the estimates."""
        weights = self.weights or candidates.prior
        return np.sum([weights[name] * mean for name, mean in candidates.means.items()], axis=0)

    def factor(self, labels: dict[str, Positions]) -> Floats:
        """The product of the factors of cells with these labels."""
        return np.prod([factors[labels[name]] for name, factors in self.factors.items()], axis=0)


def shift_beyond_sizes(
    matrix: ScoreMatrix, cells: pd.DataFrame, candidates: Candidates, mean: Floats
) -> Floats:
    """How far to move a blend towards the learning curves, for mixes smaller or larger than any.

    The weights were learned among the sizes seen, and the other components level off past them.
    """
    if LearningCurves.name not in candidates.means:
        return np.zeros(len(cells))
    mix, mixes = pd.factorize(cells["mix"])
    seen, totals = matrix.amounts.sum(axis=1), amounts(list(mixes)).sum(axis=1).to_numpy()
    nearest = totals.clip(seen.min(), seen.max())
    share = np.abs(totals - nearest) / np.maximum(totals, nearest).clip(1e-12)
    return share[mix] * (candidates.means[LearningCurves.name] - mean)


def _least_absolute(errors: Floats, weights: Floats) -> Floats:
    """The weights of least absolute error, none negative and summing to 1, from a first guess."""
    if not errors.any():
        return weights
    errors, count = errors / np.abs(errors).mean(), len(weights)
    for _ in range(ROUNDS):
        scale = np.sqrt(len(errors) * (np.abs(errors @ weights) + SMOOTHING))
        # Scaling the solution of this system to sum to 1 gives the best weights that do.
        system = np.vstack([errors / scale[:, None], RIDGE * np.eye(count), np.ones(count)])
        weights, _ = nnls(system, np.r_[np.zeros(len(system) - 1), 1])
        weights /= weights.sum()
    return weights
