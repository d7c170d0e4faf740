"""The predictor of Srinivasan et al. (2021), exactly as section 3.2 has it."""

from collections.abc import Mapping
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
lazy import xgboost

from perfpred.errors import unknown
from perfpred.features import Profile
from perfpred.features.matrix import (
    Matrix,
    PivotFeatures,
    feature_names,
    mix_features,
    single_pivot_features,
)
from perfpred.predictors.base import Estimate, Predictor, State
from perfpred.predictors.basis import Kind
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import ScoreMatrix

DEFAULTS = {"learning_rate": 0.1, "max_depth": 10, "n_estimators": 100}


class Paper(Predictor):
    """XGBoost on the paper's min-max scaled features, one regressor per model and task.

    `pivot_features` is the variant of section 5.1; further keywords go to XGBoost.
    """

    name = "paper"

    def __init__(
        self,
        profile: Profile,
        *,
        seed: int = 0,
        pivot_features: PivotFeatures = "all",
        **boosting: float,
    ) -> None:
        super().__init__(profile, seed=seed)
        if pivot_features not in get_args(PivotFeatures):
            raise unknown("variant", pivot_features, get_args(PivotFeatures))
        self.pivot_features = pivot_features
        self.boosting = DEFAULTS | boosting

    @property
    def params(self) -> dict[str, Any]:
        return {"pivot_features": self.pivot_features, **self.boosting}

    def importances(self) -> pd.DataFrame:
        """Each feature's mean gain per split, XGBoost's usual importance, over all regressors."""
        names = feature_names(self._pivots, self.pivot_features)
        total = np.zeros(len(names))
        for regressor in self._regressors.values():
            gains = regressor["booster"].get_score(importance_type="gain")
            for feature, gain in gains.items():
                total[int(feature[1:])] += gain / sum(gains.values())
        labels = self.table.labels
        features = [f"{group} {labels.get(pivot, pivot)}".strip() for group, pivot in names]
        groups, shares = [group for group, _ in names], total / (total.sum() or 1)
        return pd.DataFrame({"feature": features, "group": groups, "importance": shares})

    def state(self) -> State:
        return {str(n): regressor for n, regressor in enumerate(self._regressors.values())}

    def restore(self, table: ScoreTable, state: Mapping[str, Any]) -> Self:
        super().restore(table, state)
        self._regressors = {key: state[str(n)] for n, key in enumerate(_by_model(table.frame))}
        return self

    @property
    def _pivots(self) -> list[str]:
        return self.table.pivots if self.table.kind == "mixes" else []

    def _features(self, cells: pd.DataFrame) -> Matrix:
        if self._pivots:
            return mix_features(cells, self.profile, self._pivots, self.pivot_features)
        return single_pivot_features(cells, self.profile)

    def _fit(self) -> None:
        frame = self.table.frame
        self._regressors = {
            key: self._train(frame.iloc[rows]) for key, rows in _by_model(frame).items()
        }

    def _train(self, rows: pd.DataFrame) -> State:
        features = self._features(rows)
        low = np.fmin.reduce(features)
        span = np.fmax.reduce(features) - low
        scaler = {"low": np.nan_to_num(low), "span": np.where(span > 0, span, np.float32(1))}
        settings = dict(self.boosting, objective="reg:squarederror", seed=self.seed, nthread=1)
        trees = int(settings.pop("n_estimators"))  # type: ignore[call-overload]
        data = xgboost.QuantileDMatrix(
            _scale(features, scaler), rows["score"].to_numpy(), nthread=1
        )
        return {"booster": xgboost.train(settings, data, trees), **scaler}

    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        mean = np.full(len(cells), matrix.table.frame["score"].mean())
        for key, rows in _by_model(cells).items():
            if regressor := self._regressors.get(key):
                features = _scale(self._features(cells.iloc[rows]), regressor)
                mean[rows] = regressor["booster"].inplace_predict(features)
        return Estimate(mean)


def _by_model(cells: pd.DataFrame) -> dict[Any, Any]:
    return dict(sorted(cells.groupby(["model", "task"]).indices.items()))


def _scale(features: Matrix, scaler: State) -> Matrix:
    features -= scaler["low"]
    features /= scaler["span"]
    return features
