"""The predictor that routes each query to the parts, and learns their blend inside the table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import pandas as pd

from perfpred.errors import unknown
from perfpred.features import Profile
from perfpred.predictors.auto.blend import Blend
from perfpred.predictors.auto.completion import complete_scores
from perfpred.predictors.auto.grid import GROUPS, Grid
from perfpred.predictors.auto.insight import variation
from perfpred.predictors.auto.mixes import MixResponse
from perfpred.predictors.auto.parts import Parts
from perfpred.predictors.auto.rehearsal import rehearse
from perfpred.predictors.auto.related import related_levels
from perfpred.predictors.auto.transfer import Transfer
from perfpred.predictors.base import Estimate, Predictor, State
from perfpred.predictors.basis import Kind
from perfpred.predictors.sheets import Floats, Positions
from perfpred.protocols import has_data_in_target, split
from perfpred.scores import CELL, ScoreTable


class Auto(Predictor):
    """The default predictor. `without` names groups of signals to leave out."""

    name = "auto"
    calibrates_itself = True

    def __init__(self, profile: Profile, *, seed: int = 0, without: Sequence[str] = ()) -> None:
        super().__init__(profile, seed=seed)
        for group in set(without) - set(GROUPS.values()):
            raise unknown("group of signals", group, set(GROUPS.values()))
        self.without = list(without)

    @property
    def params(self) -> dict[str, Any]:
        return {"without": self.without} if self.without else {}

    def parts(self, number: int) -> Parts:
        """The parts for the sheet with this number."""
        if number not in self._parts:
            sheet = self.sheets.all[number]
            without = set(self.without)
            if re.search(r"sib.?200", sheet.table.frame["task"].iloc[0] + self.table.name, re.I):
                # These are scores on the table's own task, if not on its test sentences.
                without.add(GROUPS["probe"])
            related = related_levels(self.sheets.all, number)
            targets = list(sheet.targets)
            grid = Grid(
                sheet.scores,
                sheet.mixes,
                targets,
                sheet.metric,
                self.profile,
                related,
                frozenset(without),
            )
            self._parts[number] = Parts(grid)
        return self._parts[number]

    def leave_one_out(self, table: ScoreTable, *, coverage: float | None) -> pd.DataFrame | None:
        """Each cell from the whole rest of its row and column, in closed form.

        Covariances, blend and intervals are learned without the cell's tenth of the table.
        """
        if table.kind == "mixes":
            return None
        answers = []
        for fold in split(table, "e1:10", seed=self.seed).folds:
            self.fit(table.take(fold.train(len(table))))
            cells = table.frame.iloc[fold.test]
            found = self.predict(cells[CELL], coverage=coverage)
            for number, kind, rows in self._sort(cells):
                if number is not None and kind is Kind.MISSING_CELL:
                    sheet, parts = self.sheets.all[number], self.parts(number)
                    given, extra = sheet.scores.copy(), cells.iloc[rows]
                    given[sheet.locate(extra)] = extra["score"]
                    parts.completed = complete_scores(parts.grid, given)
                    found.iloc[rows] = self.predict(extra[CELL], coverage=coverage)
            answers.append(found.set_axis(fold.test))
        return pd.concat(answers).sort_index()

    def importances(self) -> pd.DataFrame:
        """How much the fitted scores vary through each signal, likeness and property of the mix."""
        found = pd.concat(variation(self.parts(n)) for n in range(len(self.sheets.all)))
        found = found.groupby(["feature", "group"], as_index=False).sum()
        return found.assign(importance=found["importance"] / (found["importance"].sum() or 1))

    def state(self) -> State:
        state: State = {}
        for number in range(len(self.sheets.all)):
            parts, blind = self.parts(number), (number, Kind.TEXTLESS) in self._blends
            state[str(number)] = {
                "transfer": asdict(parts.transfer),
                "blind": asdict(parts.blind.transfer) if blind else None,
                "response": asdict(parts.response) if parts.grid.sized else None,
                "completed": None if parts.grid.known.all() else parts.completed,
                "blends": {k.name: asdict(b) for (n, k), b in self._blends.items() if n == number},
            }
        return state

    def restore(self, table: ScoreTable, state: Mapping[str, Any]) -> Self:
        super().restore(table, state)
        self._fit()
        for key, saved in state.items():
            parts = self.parts(int(key))
            parts.transfer = Transfer.restore(saved["transfer"])
            if saved["blind"]:
                parts.blind.transfer = Transfer.restore(saved["blind"])
            if saved["response"]:
                parts.response = MixResponse(**saved["response"])
            if saved["completed"] is not None:
                parts.completed = saved["completed"]
            for kind, blend in saved["blends"].items():
                self._blends[int(key), Kind[kind]] = Blend(**blend)
        return self

    def _fit(self) -> None:
        self._parts: dict[int, Parts] = {}
        self._blends: dict[tuple[int, Kind], Blend] = {}

    def _estimate(self, number: int, kind: Kind, cells: pd.DataFrame, *, doubt: bool) -> Estimate:
        sheet = self.sheets.all[number]
        rows, columns = sheet.locate(cells)
        if kind is Kind.MEASURED and not doubt:
            return Estimate(sheet.scores[rows, columns])
        self.calibration(number, kind)
        blend = self._blends[number, Kind.MISSING_CELL if kind is Kind.MEASURED else kind]
        scale = blend.scale({"run": rows, "target": columns, "own": has_data_in_target(cells) * 1})
        if kind is Kind.MEASURED:
            scores = sheet.scores[rows, columns]
            return Estimate(scores, scale * self.parts(number).grid.magnitude(scores))
        found = self.parts(number).ask(kind, cells, rows, columns, doubt=doubt)
        return Estimate(blend.weights @ found.estimates, scale * found.doubt)

    def _held_out_errors(self, number: int, kind: Kind) -> tuple[Positions, Floats]:
        sheet, parts = self.sheets.all[number], self.parts(number)
        self._blends[number, kind], rows, errors = rehearse(sheet, parts, kind, seed=self.seed)
        return rows, errors
