"""What every predictor does alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.features import Profile, model_profiles
from perfpred.parallel import run_all
from perfpred.predictors.basis import Kind, cautions, kinds_of, matching_folds, possible_kinds
from perfpred.predictors.intervals import ENOUGH, EXACT, UNKNOWN, Calibration
from perfpred.predictors.prediction import Prediction
from perfpred.protocols import Fold
from perfpred.scores import Metric, ScoreTable
from perfpred.scores.matrix import Floats, Mask, Positions, ScoreMatrices, ScoreMatrix
lazy from perfpred.predictors.auto import Auto
lazy from perfpred.predictors.auto.components.curves import Posterior

State = dict[str, Any]
"""What a predictor stores: nested dicts and dataclasses of arrays, JSON values and boosters."""

CALIBRATION_FOLDS, CALIBRATION_ROWS = 5, 10_000

BATCH_RUNS, BATCH_CELLS = 2000, 200_000
"""At most this many are answered at a time, so that memory does not grow with the queries."""

HEADROOM = 10
"""An unbounded score's quantiles end at this multiple of the highest score, to stay finite."""

WIDENED = "widened: few cases to calibrate on"


class Estimate(NamedTuple):
    """Predicted scores, and their standard deviations up to a factor that calibration finds."""

    mean: Floats
    std: Floats | float = 1.0


class HeldOut(NamedTuple):
    """The folds of a calibration, and each tested row's prediction and standardised error."""

    folds: Sequence[Fold]
    predicted: Floats
    errors: Floats

    @property
    def rows(self) -> Positions:
        """The tested rows of the matrix's table, fold after fold."""
        return np.concatenate([np.empty(0, np.intp), *(fold.test for fold in self.folds)])


class Predictor(ABC):
    """Estimates the scores of cells from a table of other scores.

    A subclass gives `_estimate` and, if it learns anything, `_fit`, `state` and `restore`. Cells
    have the columns `CELL`, in language keys, and all scores are on the table's stored scale.
    """

    name: ClassVar[str]

    calibrates_itself: ClassVar[bool] = False
    """Whether fitting calibrates too. Other predictors do it when first asked for an interval."""

    def __init__(self, profile: Profile, *, seed: int = 0) -> None:
        self.profile = profile
        self.seed = seed
        self._profiles: dict[str, Profile] = {}

    @property
    def params(self) -> dict[str, Any]:
        """The keyword arguments, besides the seed, that make a predictor like this one."""
        return {}

    @property
    def method(self) -> str:
        """The version of the method. Stored state of any other version is fitted again."""
        return "1"

    def fit(self, table: ScoreTable, queries: pd.DataFrame | None = None) -> Self:
        """Learn from a table, for every kind of query or only for the kinds among `queries`.

        Any other kind is then learned when it is first asked, with the same result.
        """
        self._attach(table)
        self._fit()
        return self.calibrate(queries) if self.calibrates_itself else self

    def predict(
        self,
        cells: pd.DataFrame,
        *,
        coverage: float | None = 0.9,
        threshold: float | None = None,
        details: bool = False,
    ) -> pd.DataFrame:
        """A row per cell, in order.

        The result has `predicted` and, unless `coverage` is None, `lower`, `upper`, `spread` (see
        `Prediction.std`) and `basis`. A `threshold` adds the `probability` of a score at least
        that good, and the `verdict`. `details` adds the cell's `kind` and its expected `error`.
        """
        check_coverage(coverage)
        asked = coverage, threshold, details
        parts = [
            pd.DataFrame(self._answer(matrix, kind, cells.iloc[some], *asked), some)
            for matrix, kind, rows in self._by_kind(cells)
            for some in _batches(cells, rows)
        ]
        return pd.concat(parts).sort_index().reset_index(drop=True)

    def distribution(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> Prediction:
        """The prediction for cells of one matrix and one kind, from which `predict` reads all."""
        calibration = self.calibration(matrix, kind)
        if kind is Kind.MEASURED and calibration.cases < ENOUGH:
            # With nothing to bound a rerun's noise, the measurement stands alone.
            return EXACT.predict(matrix.scores[matrix.locate(cells)], 1, np.inf)
        mean, std = self._estimate(matrix, kind, cells, with_std=True)
        highest = _highest(matrix.metric, matrix.table.frame["score"])
        return calibration.predict(mean.clip(0, highest), std, highest)

    def point(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> Floats:
        """The median of `distribution` by a shorter way, for searches that need nothing else."""
        mean = self._estimate(matrix, kind, cells, with_std=False).mean
        return mean.clip(0, _highest(matrix.metric, matrix.table.frame["score"]))

    def remarks(self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame) -> dict[str, Mask]:
        """Each remark that a `basis` goes on with, and the cells to which it applies."""
        few = kind is not Kind.MEASURED and self.calibration(matrix, kind).cases < ENOUGH
        return cautions(matrix, cells, self.profile_of) | {WIDENED: np.full(len(cells), few)}

    def profile_of(self, model: str) -> Profile:
        """That of one of the table's models, found by its name; `profile` serves any other."""
        if not self._profiles:
            self._profiles = model_profiles(
                self.table.frame["model"].unique().tolist(), self.profile
            )
        return self._profiles.get(model, self.profile)

    def leave_one_out(self, table: ScoreTable, *, coverage: float | None) -> pd.DataFrame | None:
        """`predict` for each cell from all the others, if there is a quicker way than refitting."""
        return None

    def calibrate(self, queries: pd.DataFrame | None = None) -> Self:
        """Do now all that `predict` would do on first meeting these queries, or any query."""
        if queries is None:
            wanted = [
                (m, kind) for m in self.matrices for kind in possible_kinds(m, self._profile(m))
            ]
        else:
            wanted = [(m, kind) for m, kind, _ in self._by_kind(queries) if m is not None]
        for matrix, kind in wanted:
            self._prepare(matrix, kind)
        return self

    def calibration(self, matrix: ScoreMatrix, kind: Kind) -> Calibration:
        """The calibration of one matrix for one kind of query."""
        kind = kind.held_out
        if (matrix, kind) not in self.calibrations:
            held = self.held_out(matrix, kind)
            cases = kind.cases(*matrix.places)[held.rows]
            self.calibrations[matrix, kind] = Calibration.of(held.errors, cases)
        return self.calibrations[matrix, kind]

    def held_out(self, matrix: ScoreMatrix, kind: Kind) -> HeldOut:
        """What that calibration is made from."""
        if (matrix, kind.held_out) not in self._held_out:
            self._held_out[matrix, kind.held_out] = self._hold_out(matrix, kind.held_out)
        return self._held_out[matrix, kind.held_out]

    def explain(self, runs: pd.DataFrame, key: str) -> pd.DataFrame:
        """Each known `target`, with its `level` and its `weight` in the level of a new language.

        `runs` has the `model` and `task` that are meant. `auto` answers for the other predictors.
        """
        return self._auto().explain(runs, key)

    def covariance(self, runs: pd.DataFrame, keys: Sequence[str], *, new_model: bool) -> Floats:
        """That of the errors in these languages' levels or, with `new_model`, of a new run."""
        return self._auto().covariance(runs, keys, new_model=new_model)

    def curves(self, runs: pd.DataFrame, targets: list[str], pivots: list[str]) -> Posterior:
        """The learning curves of these targets in data of these pivots."""
        return self._auto().curves(runs, targets, pivots)

    def refit(self, table: ScoreTable) -> Predictor:
        """A predictor like this one for other scores, which learns each kind when it is asked."""
        return self._clone().fit(table, table.frame.head(0))

    def importances(self) -> pd.DataFrame:
        """Columns `feature`, `group` and `importance`, which sums to 1; empty without features."""
        return pd.DataFrame({"feature": [], "group": [], "importance": []})

    def state(self) -> State:
        """What `restore` needs besides the table."""
        return {}

    def restore(self, table: ScoreTable, state: Mapping[str, Any]) -> Self:
        """Become the predictor that gave `state` after fitting `table`."""
        self._attach(table)
        return self

    def _fit(self) -> None:  # noqa: B027
        """Learn from `self.table`."""

    @abstractmethod
    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        """Estimate cells of one kind in a matrix; the deviation is used only `with_std`."""

    def _prepare(self, matrix: ScoreMatrix, kind: Kind) -> None:
        """Learn what is particular to one kind of query."""
        self.calibration(matrix, kind)

    def _clone(self) -> Predictor:
        """An unfitted predictor whose held-out errors stand for this one's."""
        return type(self)(self.profile, seed=self.seed, **self.params)

    def _hold_out(self, matrix: ScoreMatrix, kind: Kind) -> HeldOut:
        """Predict rows of a matrix's table as held-out queries of this kind."""
        table = matrix.table

        def errors(fold: Fold) -> Floats:
            train = np.flatnonzero(fold.train(len(table)))
            sample = np.random.default_rng(self.seed).permutation(train)[:CALIBRATION_ROWS]
            clone = self._clone().fit(table.take(np.sort(sample)))
            test = table.frame.iloc[fold.test]
            return test["score"].to_numpy() - clone.predict(test, coverage=None)["predicted"]

        folds = matching_folds(matrix, kind, CALIBRATION_FOLDS, seed=self.seed)
        found = run_all(errors, folds, f"Calibrating on {kind.label}")
        scores = table.frame["score"].to_numpy()
        actual = np.concatenate([np.empty(0), *(scores[fold.test] for fold in folds)])
        missed = np.concatenate([np.empty(0), *found])
        return HeldOut(folds, actual - missed, missed)

    def _attach(self, table: ScoreTable) -> None:
        self.table = table
        self.matrices = ScoreMatrices(table)
        self.calibrations: dict[tuple[ScoreMatrix, Kind], Calibration] = {}
        self._held_out: dict[tuple[ScoreMatrix, Kind], HeldOut] = {}
        self._explainer: Predictor | None = None
        self._profiles = {}

    def _profile(self, matrix: ScoreMatrix) -> Profile:
        """That of the matrix's model, if it has only one."""
        lone = matrix.run_column == "mix" or len(matrix.runs) == 1
        return self.profile_of(matrix.table.frame["model"].iloc[0]) if lone else self.profile

    def _auto(self) -> Predictor:
        if self._explainer is None:
            self._explainer = Auto(self.profile).fit(self.table, self.table.frame.head(0))
        return self._explainer

    def _by_kind(self, cells: pd.DataFrame) -> Iterator[tuple[ScoreMatrix | None, Kind, Positions]]:
        for matrix, rows in self.matrices.assign(cells):
            if matrix is None:
                yield None, Kind.NEW_MODEL, rows
                continue
            kinds = kinds_of(matrix, cells.iloc[rows], self._profile(matrix))
            for kind in np.unique(kinds):
                yield matrix, Kind(int(kind)), rows[kinds == kind]

    def _answer(
        self,
        matrix: ScoreMatrix | None,
        kind: Kind,
        cells: pd.DataFrame,
        coverage: float | None,
        threshold: float | None,
        details: bool,
    ) -> dict[str, Any]:
        task, frame = cells["task"].iloc[0], self.table.frame
        metric, remarks = self.table.metrics[task], {WIDENED: np.ones(len(cells), bool)}
        if matrix is None:
            # Nothing is known of such a run but the task's mean.
            scores = frame["score"][frame["task"] == task]
            mean = np.full(len(cells), (scores if len(scores) else frame["score"]).mean())
            found = UNKNOWN.predict(mean, 1, _highest(metric, scores))
        elif coverage is None:
            return {"predicted": self.point(matrix, kind, cells)}
        else:
            found = self.distribution(matrix, kind, cells)
            remarks = self.remarks(matrix, kind, cells)
        answer: dict[str, Any] = {"predicted": found.median}
        if coverage is not None:
            answer["lower"], answer["upper"] = found.interval(coverage)
            answer |= {"spread": found.std, "basis": _basis(kind, remarks)}
            if threshold is not None:
                answer["probability"] = found.probability(threshold, metric.sign)
                answer["verdict"] = found.verdict(threshold, metric.sign, coverage)
        return answer | ({"kind": kind.value, "error": found.error} if details else {})


def _highest(metric: Metric, scores: pd.Series) -> float:
    return 1 if metric.bounded else HEADROOM * max(1, scores.max())


def _batches(cells: pd.DataFrame, rows: Positions) -> Iterator[Positions]:
    """The rows in batches that keep a run's cells together."""
    if len(rows) <= BATCH_RUNS:
        yield rows
        return
    runs = cells.iloc[rows].groupby(["model", "mix"], sort=False).ngroup()
    for some in runs.groupby(runs.to_numpy() // BATCH_RUNS).indices.values():
        yield from np.array_split(rows[some], -(-len(some) // BATCH_CELLS))


def _basis(kind: Kind, remarks: Mapping[str, Mask]) -> Any:
    """The kind's label, followed by each remark that applies to the cell."""
    codes = sum(applies.astype(int) << bit for bit, applies in enumerate(remarks.values()))
    place, distinct = pd.factorize(codes)
    words = [[kind.label, *(r for bit, r in enumerate(remarks) if c >> bit & 1)] for c in distinct]
    return np.array(list(map("; ".join, words)), object)[place]


def check_coverage(coverage: float | None) -> None:
    """Refuse a coverage that no interval has."""
    if coverage is not None and not 0 < coverage < 1:
        raise InputError(f"The coverage must lie between 0 and 1, such as 0.9, not {coverage}.")
