"""What every predictor does alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.features import Profile
from perfpred.parallel import run_all
from perfpred.predictors.basis import Kind, cautions, kinds_of, matching_folds, possible_kinds
from perfpred.predictors.intervals import ENOUGH, Calibration
from perfpred.predictors.sheets import Floats, Positions, Sheets
from perfpred.protocols import Fold
from perfpred.scores import ScoreTable

State = dict[str, Any]
"""What a fitted predictor stores: nested dicts of arrays, JSON values and XGBoost boosters."""

NORMAL_90 = 1.645
CALIBRATION_FOLDS, CALIBRATION_ROWS = 5, 10_000


class Estimate(NamedTuple):
    """Predicted scores, and how large their errors should be relative to one another."""

    mean: Floats
    scale: Floats | float = 1.0


class Predictor(ABC):
    """Estimates the scores of cells from a table of other scores.

    A subclass gives `_estimate` and, if it learns anything up front, `_fit`, `state` and `restore`.
    """

    name: ClassVar[str]

    calibrates_itself: ClassVar[bool] = False
    """Whether intervals come at no extra cost, so that evaluations measure them."""

    def __init__(self, profile: Profile, *, seed: int = 0) -> None:
        self.profile = profile
        self.seed = seed

    @property
    def params(self) -> dict[str, Any]:
        """The keyword arguments, besides the seed, that make a predictor like this one."""
        return {}

    def fit(self, table: ScoreTable) -> Self:
        """Learn from a table."""
        self._attach(table)
        self._fit()
        return self

    def predict(
        self, cells: pd.DataFrame, *, coverage: float | None = 0.9, threshold: float | None = None
    ) -> pd.DataFrame:
        """A row per cell, in order and on the table's 0-1 scale.

        `cells` has the columns `CELL`, in language keys. The result has `predicted` and, unless
        `coverage` is None, `lower`, `upper`, `spread` (a standard deviation to match the 90%
        interval) and `basis`. With a `threshold` it has the `probability` of a score at least
        that good.
        """
        if coverage is not None and not 0 < coverage < 1:
            raise InputError(f"The coverage must lie between 0 and 1, such as 0.9, not {coverage}.")
        parts = [
            pd.DataFrame(self._answer(number, kind, cells.iloc[rows], coverage, threshold), rows)
            for number, kind, rows in self._sort(cells)
        ]
        return pd.concat(parts).sort_index().reset_index(drop=True)

    def leave_one_out(self, table: ScoreTable, *, coverage: float | None) -> pd.DataFrame | None:
        """`predict` for each cell from all the others, if there is a quicker way than refitting."""
        return None

    def calibrate(self) -> Self:
        """Do now all the work that `predict` would do on first meeting each kind of query."""
        for number, sheet in enumerate(self.sheets.all):
            for kind in possible_kinds(sheet, self.profile):
                self.calibration(number, kind)
        return self

    def calibration(self, number: int, kind: Kind) -> Calibration:
        """The calibration of one sheet for one kind of query."""
        if kind is Kind.MEASURED:
            # Measuring again gives another score, no further off than a missing cell's.
            kind = Kind.MISSING_CELL
        if (number, kind) not in self.calibrations:
            rows, errors = self._held_out_errors(number, kind)
            cases = kind.cases(*self.sheets.all[number].places)[rows]
            self.calibrations[number, kind] = Calibration.of(errors, cases)
        return self.calibrations[number, kind]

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
    def _estimate(self, number: int, kind: Kind, cells: pd.DataFrame, *, doubt: bool) -> Estimate:
        """Estimate cells of one kind in a sheet; the scale is used only with `doubt`."""

    def _twin(self) -> "Predictor":
        """An unfitted predictor whose held-out errors stand for this one's."""
        return type(self)(self.profile, seed=self.seed, **self.params)

    def _held_out_errors(self, number: int, kind: Kind) -> tuple[Positions, Floats]:
        """Rows of a sheet's table, and their scaled errors as held-out queries of this kind."""
        sheet = self.sheets.all[number]
        table = sheet.table

        def errors(fold: Fold) -> Floats:
            train = np.flatnonzero(fold.train(len(table)))
            sample = np.random.default_rng(self.seed).permutation(train)[:CALIBRATION_ROWS]
            twin = self._twin().fit(table.take(np.sort(sample)))
            test = table.frame.iloc[fold.test]
            return test["score"].to_numpy() - twin.predict(test, coverage=None)["predicted"]

        folds = matching_folds(sheet, kind, CALIBRATION_FOLDS, seed=self.seed)
        found = run_all(errors, folds, f"Calibrating on {kind.label}")
        rows = np.concatenate([np.empty(0, np.intp), *(fold.test for fold in folds)])
        return rows, np.concatenate([np.empty(0), *found])

    def _attach(self, table: ScoreTable) -> None:
        self.table = table
        self.sheets = Sheets(table)
        self.calibrations: dict[tuple[int, Kind], Calibration] = {}

    def _sort(self, cells: pd.DataFrame) -> Iterator[tuple[int | None, Kind, Positions]]:
        for number, rows in self.sheets.assign(cells):
            if number is None:
                yield None, Kind.NEW_MODEL, rows
                continue
            kinds = kinds_of(self.sheets.all[number], cells.iloc[rows], self.profile)
            for kind in np.unique(kinds):
                yield number, Kind(kind), rows[kinds == kind]

    def _answer(
        self,
        number: int | None,
        kind: Kind,
        cells: pd.DataFrame,
        coverage: float | None,
        threshold: float | None,
    ) -> dict[str, Any]:
        task = cells["task"].iloc[0]
        metric = self.table.metrics[task]
        if number is None:
            scores = self.table.frame["score"][self.table.frame["task"] == task]
            scores = scores if len(scores) else self.table.frame["score"]
            mean, scale = Estimate(np.full(len(cells), scores.mean()))
        else:
            scores = self.sheets.all[number].table.frame["score"]
            mean, scale = self._estimate(number, kind, cells, doubt=coverage is not None)
        mean = np.clip(mean, 0, 1 if metric.bounded else None)
        if coverage is None:
            return {"predicted": mean}

        calibration, remarks = Calibration.unknown(), {}
        if number is not None:
            calibration = self.calibration(number, kind)
            remarks = cautions(self.sheets.all[number], cells, self.profile)
            if kind is Kind.MEASURED and calibration.cases < ENOUGH:
                # With nothing to bound a rerun's noise, the measurement stands alone.
                mean = self.sheets.all[number].scores[self.sheets.all[number].locate(cells)]
                calibration = Calibration.exact()
        remarks["widened: few cases to calibrate on"] = np.full(
            len(cells), calibration.cases < ENOUGH
        )
        # An unbounded score with nothing to calibrate on still needs a finite interval to print.
        highest = 1 if metric.bounded else 10 * max(1, scores.max())
        width = np.minimum(scale * calibration.width(coverage), highest)
        answer = {
            "predicted": mean,
            "lower": np.maximum(mean - width, 0),
            "upper": np.minimum(mean + width, np.maximum(mean, highest)),
            "spread": np.minimum(scale * calibration.width(0.9), highest / 2) / NORMAL_90,
            "basis": _basis(kind, remarks),
        }
        if threshold is not None:
            margin = (mean - threshold) * metric.sign
            answer["probability"] = calibration.chance_of_reaching(margin / scale)
        return answer


def _basis(kind: Kind, remarks: Mapping[str, Any]) -> Any:
    """The kind's label, followed by each remark that applies to the cell."""
    words = np.array([kind.label], object)
    for remark in remarks:
        words = np.r_[words, words + f"; {remark}"]
    return words[sum(applies.astype(int) << bit for bit, applies in enumerate(remarks.values()))]
