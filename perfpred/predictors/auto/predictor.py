"""The predictor that routes each query to the parts, and learns their blend inside the table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from perfpred.errors import unknown
from perfpred.features import Profile
from perfpred.predictors.auto.blend import Blend
from perfpred.predictors.auto.completion import complete_scores
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.auto.grid import GROUPS, PLAIN, Block, Grid
from perfpred.predictors.auto.insight import variation
from perfpred.predictors.auto.mixes import MixResponse
from perfpred.predictors.auto.parts import Opinions, Parts
from perfpred.predictors.auto.related import related_levels
from perfpred.predictors.auto.transfer import Transfer
from perfpred.predictors.base import Estimate, Predictor, State
from perfpred.predictors.basis import Kind, matching_folds
from perfpred.predictors.sheets import Floats, Positions
from perfpred.protocols import SMALL_TABLE, has_data_in_target, split
from perfpred.scores import CELL, ScoreTable

INNER_FOLDS, LANGUAGE_FOLDS = 8, 5
ENOUGH_CELLS, ENOUGH_CASES = 1500, 40
"""Inner folds stop once they have held out this many cells, of this many runs or languages."""

INNER_RUNS = 600
"""Inner folds draw on at most this many runs, which errs towards wider intervals."""

BLOCK = 2000
"""How many runs are answered at a time."""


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
        if table.kind == "mixes" or len(table) <= SMALL_TABLE:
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
        found = _ask(self.parts(number), kind, cells, rows, columns, doubt=doubt)
        return Estimate(blend.weights @ found.estimates, scale * found.doubt)

    def _held_out_errors(self, number: int, kind: Kind) -> tuple[Positions, Floats]:
        sheet, grid = self.sheets.all[number], self.parts(number).grid
        frame, (rows, columns) = sheet.table.frame, sheet.places
        cases, used = kind.cases(rows, columns), np.isin(rows, spaced(len(grid.mixes), INNER_RUNS))
        by_language = kind.unseen or kind is Kind.FEW_SCORES
        held, opinions = np.empty(0, np.intp), []
        count = LANGUAGE_FOLDS if kind.unseen else INNER_FOLDS
        for fold in matching_folds(sheet, kind, count, seed=self.seed):
            kept, train = np.zeros(grid.scores.shape, bool), fold.train(len(frame)) & used
            kept[rows[train], columns[train]] = True
            inner, inner_rows, inner_columns = grid.keep(kept)
            if by_language and not grid.related.empty:
                # A language that is new here is often new to the table's other tasks too.
                asked = sheet.targets[np.unique(columns[fold.test])].str[:PLAIN]
                inner = replace(inner, related=grid.related.drop(asked, errors="ignore"))
            test = fold.test[used[fold.test]]
            test = test[kind.allows(inner_rows[rows[test]], inner_columns[columns[test]])]
            if len(test) and (inner.sized == grid.sized or kind.unseen):
                places = inner_rows[rows[test]], inner_columns[columns[test]]
                opinions.append(_ask(Parts(inner), kind, frame.iloc[test], *places, doubt=True))
                held = np.r_[held, test]
            if len(held) >= ENOUGH_CELLS and len(np.unique(cases[held])) >= ENOUGH_CASES:
                break
        if not opinions:
            some = _ask(self.parts(number), kind, frame.iloc[:1], rows[:1], columns[:1], doubt=True)
            opinions.append(Opinions(some.estimates[:, :0], some.doubt[:0]))

        labels = {"own": (has_data_in_target(frame.iloc[held]) * 1, 2)}
        if not by_language:
            labels["target"] = columns[held], len(grid.targets)
        if kind is Kind.MISSING_CELL:
            labels["run"] = rows[held], len(grid.mixes)
        estimates, doubt = (
            np.concatenate(pieces, axis=-1) for pieces in zip(*opinions, strict=True)
        )
        scores, count = frame["score"].to_numpy()[held], len(np.unique(cases[held]))
        self._blends[number, kind], errors = Blend.fit(estimates, doubt, scores, count, labels)
        return held, errors


def _ask(
    parts: Parts,
    kind: Kind,
    cells: pd.DataFrame,
    rows: Positions,
    columns: Positions,
    *,
    doubt: bool,
) -> Opinions:
    """The parts' opinions of scattered cells, taken from blocks of their runs by their targets."""
    mix, mixes = pd.factorize(cells["mix"])
    target, targets = pd.factorize(cells["target"])
    _, first, run = np.unique((rows + 1) * len(mixes) + mix, return_index=True, return_inverse=True)
    block_columns = columns[np.unique(target, return_index=True)[1]]
    order, estimates, doubts = [], [], []
    for start in range(0, len(first), BLOCK):
        some = first[start : start + BLOCK]
        block = Block(list(mixes[mix[some]]), rows[some], list(targets), block_columns)
        found = parts.opinions(kind, block, doubt=doubt)
        order.append(inside := np.flatnonzero(run // BLOCK == start // BLOCK))
        estimates.append(found.estimates[:, run[inside] - start, target[inside]])
        doubts.append(found.doubt[run[inside] - start, target[inside]])
    back = np.argsort(np.concatenate(order))
    return Opinions(np.concatenate(estimates, axis=1)[:, back], np.concatenate(doubts)[back])
