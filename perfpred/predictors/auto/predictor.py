"""The predictor that blends the components, with weights learned inside the table."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any, Self, get_type_hints

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.features import Profile
from perfpred.predictors.auto import absent, explain, pooling
from perfpred.predictors.auto.blend import Blend, ask, serving, shift_beyond_sizes
from perfpred.predictors.auto.components import COMPONENTS
from perfpred.predictors.auto.components.completion import Completion
from perfpred.predictors.auto.components.curves import LearningCurves, Posterior
from perfpred.predictors.auto.data import GROUPS, TrainingData, related_levels
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.auto.inner_cv import cross_validate
from perfpred.predictors.base import WIDENED, Estimate, HeldOut, Predictor, State
from perfpred.predictors.basis import Kind, in_other_tasks_alone, textless
from perfpred.predictors.prediction import LEVELS, MEDIAN, Prediction
from perfpred.prior import Prior, load_prior, prior_hash, recognise
from perfpred.protocols import split
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.matrix import (
    Floats,
    Mask,
    ScoreMatrix,
    has_own_data,
    without_variety,
)

VERSION = 6
"""Raise this with any change to what is fitted, and saved predictors are fitted again."""


class Auto(Predictor):
    """The default predictor.

    `without` names groups of signals to leave out, such as `prior`. `seen` gives, by task, the
    source of the prior that its scores come from, which the prior then lacks; by default that is
    told from the scores. Further keywords replace `Hyperpriors`.
    """

    name = "auto"
    calibrates_itself = True

    def __init__(
        self,
        profile: Profile,
        *,
        seed: int = 0,
        without: Sequence[str] = (),
        seen: Mapping[str, str] | None = None,
        **hyperpriors: Any,
    ) -> None:
        super().__init__(profile, seed=seed)
        for group in set(without) - set(GROUPS.values()):
            raise unknown("group of signals", group, set(GROUPS.values()))
        for name in hyperpriors.keys() - vars(Hyperpriors()):
            raise unknown("hyperprior", name, vars(Hyperpriors()))
        self.without, self.hyperpriors = frozenset(without), Hyperpriors(**hyperpriors)
        self.seen = seen
        stated = {"without": list(without) or None, "seen": seen}
        self._params = hyperpriors | {name: v for name, v in stated.items() if v is not None}

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._params)

    @property
    def method(self) -> str:
        """`VERSION`, with a checksum that follows the components, signals, defaults and prior."""
        design = [component.name for component in COMPONENTS], GROUPS, Hyperpriors(), prior_hash()
        return f"{VERSION}-{zlib.crc32(repr(design).encode()):08x}"

    def data(self, matrix: ScoreMatrix, *, textless: bool = False) -> TrainingData:
        """What the components learn from for one matrix, with those that are fitted."""
        if matrix not in self._data:
            known = self._profile(matrix), self.profile_of, self.hyperpriors, self._prior(matrix)
            related = related_levels(matrix, self.matrices)
            self._data[matrix] = TrainingData(
                matrix, *known, related, self.without, matrix, self.matrices
            )
        return self._data[matrix].textless if textless else self._data[matrix]

    def blend(self, matrix: ScoreMatrix, kind: Kind) -> Blend:
        """The weights of the components, by name, for one kind of query about one matrix."""
        self.calibration(matrix, kind)
        return self._blends[matrix][kind.held_out.name]

    def distribution(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> Prediction:
        own = super().distribution(matrix, kind, cells)
        if not kind.extrapolates:
            return own
        quantiles = self._pooled(matrix, kind, cells, own.quantiles, LEVELS)
        if (some := in_other_tasks_alone(matrix, cells)).any():
            quantiles[some] = self._in_new_task(matrix, cells[some], quantiles[some])
        return Prediction(quantiles)

    def point(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> Floats:
        if kind.unseen and in_other_tasks_alone(matrix, cells).any():
            return self.distribution(matrix, kind, cells).median
        own = super().point(matrix, kind, cells)
        if not kind.extrapolates:
            return own
        return self._pooled(matrix, kind, cells, own[:, None], LEVELS[[MEDIAN]])[:, 0]

    def remarks(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> dict[str, Mask]:
        remarks = super().remarks(matrix, kind, cells)
        if kind.extrapolates:
            varieties = _measured_varieties(matrix, cells).notna().to_numpy()
            shares = self._shares(matrix, kind, cells)
            tenths = (10 * shares).round() * ~varieties
            guided = tenths > 0
            guided[guided] = pooling.guided(self._data_of(matrix, kind), cells[guided])
            remarks[WIDENED] &= shares < 1
            remarks[Kind.NEW_TASK.label] = in_other_tasks_alone(matrix, cells)
            remarks["guided by other tasks or models"] = guided
            remarks["variety of a measured language"] = varieties
            remarks |= {f"{tenth}0% from the prior": tenths == tenth for tenth in range(1, 11)}
        return remarks

    def leave_one_out(self, table: ScoreTable, *, coverage: float | None) -> pd.DataFrame | None:
        """Each cell from the whole rest of its row and column, in closed form.

        Covariances, blend and intervals are learned without the cell's tenth of the table.
        """
        if table.kind == "mixes":
            return None
        answers = []
        for fold in split(table, "e1:10", seed=self.seed).folds:
            cells = table.frame.iloc[fold.test]
            self.fit(table.take(fold.train(len(table))), cells[CELL])
            found = self.predict(cells[CELL], coverage=coverage)
            for matrix, kind, rows in self._by_kind(cells):
                if matrix is not None and kind is Kind.MISSING_CELL:
                    data, given, extra = self.data(matrix), matrix.scores.copy(), cells.iloc[rows]
                    given[matrix.locate(extra)] = extra["score"]
                    data.fits[Completion.name] = Completion.fit(data, given)
                    found.iloc[rows] = self.predict(extra[CELL], coverage=coverage)
            answers.append(found.set_axis(fold.test))
        return pd.concat(answers).sort_index()

    def explain(self, runs: pd.DataFrame, key: str) -> pd.DataFrame:
        data = self._data_for(runs, [key])
        if key in data.dense.matrix.targets:
            label = self.table.labels[key]
            raise InputError(f"{label} has scores of its own, and its predictions rest on those.")
        return pooling.weights(data, key, explain.level_weights(data, key))

    def covariance(self, runs: pd.DataFrame, keys: Sequence[str], *, new_model: bool) -> Floats:
        data, asked = self._data_for(runs, keys), list(keys)
        if new_model:
            return explain.run_covariance(data, asked)
        return pooling.covariance(data, asked, explain.level_covariance(data, asked))

    def curves(self, runs: pd.DataFrame, targets: list[str], pivots: list[str]) -> Posterior:
        data, run = self._data_for(runs, []), runs.iloc[0][["model", "task"]].to_dict()
        if not (own := data.matrix.table.frame["model"] == run["model"]).all():
            data = data.take(own.to_numpy())

        def estimate(mixes: list[str], keys: list[str]) -> Floats:
            cells = pd.MultiIndex.from_product([mixes, keys], names=["mix", "target"])
            found = self.predict(cells.to_frame(index=False).assign(**run), coverage=None)
            return found["predicted"].to_numpy().reshape(len(mixes), -1)

        return Posterior(data.fitted(LearningCurves), data, targets, pivots, estimate)

    def importances(self) -> pd.DataFrame:
        """How much the fitted scores vary through each signal, similarity and covariate."""
        found = pd.concat(explain.importances(self.data(matrix)) for matrix in self.matrices)
        found = found.groupby(["feature", "group"], as_index=False).sum()
        return found.assign(importance=found["importance"] / (found["importance"].sum() or 1))

    def state(self) -> State:
        return {str(number): self._fitted(matrix) for number, matrix in enumerate(self.matrices)}

    def restore(self, table: ScoreTable, state: Mapping[str, Any]) -> Self:
        super().restore(table, state)
        self._fit()
        classes = {component.name: component for component in COMPONENTS}
        for matrix, saved in zip(self.matrices, state.values(), strict=True):
            for part, fits in self._fitted(matrix).items():
                fits |= {k: _rebuild(classes.get(k, Blend), fit) for k, fit in saved[part].items()}
        return self

    def _fit(self) -> None:
        self._data: dict[ScoreMatrix, TrainingData] = {}
        self._blends: dict[ScoreMatrix, dict[str, Blend]] = {m: {} for m in self.matrices}
        self._seen = self.seen
        if self._seen is None:
            self._seen = {task: found[0] for task, found in recognise(self.matrices).items()}

    def _prior(self, matrix: ScoreMatrix) -> Prior | None:
        source = (self._seen or {}).get(matrix.table.frame["task"].iloc[0], "")
        return None if "prior" in self.without else load_prior(source)

    def _pooled(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, own: Floats, levels: Floats
    ) -> Floats:
        """The table's `own` quantiles in new languages, pooled with the prior's.

        Those of a variety are centred on what the run has in the variety that was measured.
        """
        shares = self._shares(matrix, kind, cells)
        quantiles = pooling.quantiles(self._data_of(matrix, kind), cells, shares, own, levels)
        measured = _measured_varieties(matrix, cells)
        if (some := measured.notna().to_numpy()).any():
            centres = self.predict(cells.assign(target=measured)[some], coverage=None)
            quantiles[some] += centres.to_numpy() - quantiles[some, len(levels) // 2, None]
        return quantiles.clip(0, 1 if matrix.metric.bounded else None)

    def _shares(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> Floats:
        cases = self.calibration(matrix, kind).cases
        return pooling.cell_shares(self._data_of(matrix, kind), kind, cells, cases)

    def _in_new_task(self, matrix: ScoreMatrix, cells: pd.DataFrame, typical: Floats) -> Floats:
        """The quantiles of models that lack the task in new languages, from the typical run's."""
        columns, found = absent.anchors(matrix), np.empty_like(typical)
        for rows in cells.groupby("model").indices.values():
            known = cells.iloc[np.full(len(columns), rows[0])].assign(
                target=matrix.targets[columns]
            )
            own = self.distribution(matrix, Kind.NEW_TASK, known).quantiles
            found[rows] = absent.in_new_task(matrix, typical[rows], own)
        return found

    def _data_of(self, matrix: ScoreMatrix, kind: Kind) -> TrainingData:
        return self.data(matrix, textless=kind is Kind.TEXTLESS)

    def _fitted(self, matrix: ScoreMatrix) -> dict[str, dict[str, Any]]:
        data, blends = self.data(matrix), self._blends[matrix]
        return {"components": data.fits, "textless": data.textless.fits, "blends": blends}

    def _prepare(self, matrix: ScoreMatrix, kind: Kind) -> None:
        self.calibration(matrix, kind)
        for component in serving(kind, matrix):
            self._data_of(matrix, kind).fitted(component)

    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        data = self._data_of(matrix, kind)
        if kind is Kind.MEASURED:
            mean = matrix.scores[matrix.locate(cells)]
            std, shift = data.link.magnitude(mean), np.zeros(len(cells))
        else:
            candidates = ask(serving(kind, matrix), data, cells, with_std=with_std)
            mean, std = self.blend(matrix, kind).mean(candidates), candidates.std
            shift = shift_beyond_sizes(matrix, cells, candidates, mean)
        if not with_std:
            return Estimate(mean + shift)
        rows, columns = matrix.locate(cells)
        labels = {"run": rows, "target": columns, "own": has_own_data(cells) * 1}
        return Estimate(
            mean + shift, np.hypot(std * self.blend(matrix, kind).factor(labels), shift)
        )

    def _hold_out(self, matrix: ScoreMatrix, kind: Kind) -> HeldOut:
        data = self._data_of(matrix, kind)
        self._blends[matrix][kind.name], held = cross_validate(data, kind, seed=self.seed)
        return held

    def _data_for(self, runs: pd.DataFrame, keys: Sequence[str]) -> TrainingData:
        """The data of the one matrix that `runs` name, as it serves these languages."""
        matrix, *others = (matrix for matrix, _ in self.matrices.assign(runs))
        if others or matrix is None:
            raise InputError("The scores cover several models or tasks. Say which one is meant.")
        new = [key for key in keys if key not in matrix.targets]
        return self.data(matrix, textless=bool(textless(matrix, new, self._profile(matrix)).any()))


def _measured_varieties(matrix: ScoreMatrix, cells: pd.DataFrame) -> pd.Series:
    """For each cell in a new target, one of the matrix in the same language and script, if any."""
    measured = dict(zip(without_variety(matrix.targets[::-1]), matrix.targets[::-1], strict=True))
    target, targets = pd.factorize(cells["target"])
    found = pd.Series(without_variety(targets.tolist())).map(measured)
    found = found.mask(targets.isin(matrix.targets))
    return found.iloc[target].set_axis(cells.index)


def _rebuild(cls: Any, saved: State) -> Any:
    """A dataclass from its stored fields."""
    nested = {name: kind for name, kind in get_type_hints(cls).items() if is_dataclass(kind)}
    return cls(**saved | {name: _rebuild(kind, saved[name]) for name, kind in nested.items()})
