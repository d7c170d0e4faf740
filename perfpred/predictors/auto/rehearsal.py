"""Put queries of one kind to the parts inside the training scores, where the answers are known."""

from dataclasses import replace

import numpy as np

from perfpred.predictors.auto.blend import Blend
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.auto.grid import PLAIN
from perfpred.predictors.auto.parts import Opinions, Parts
from perfpred.predictors.basis import Kind, matching_folds
from perfpred.predictors.sheets import Floats, Positions, Sheet
from perfpred.protocols import has_data_in_target

FOLDS, LANGUAGE_FOLDS = 8, 5

ENOUGH_CELLS, ENOUGH_CASES = 1500, 40
"""Folds stop once they have held out this many cells, of this many runs or languages."""

MOST_RUNS = 600
"""Folds draw on at most this many runs, which errs towards wider intervals."""


def rehearse(
    sheet: Sheet, parts: Parts, kind: Kind, *, seed: int
) -> tuple[Blend, Positions, Floats]:
    """The blend for this kind, the rows of the sheet's table held out, and their scaled errors."""
    held, opinions = _hold_out(sheet, parts, kind, seed)
    cells = sheet.table.frame.iloc[held]
    rows, columns = (places[held] for places in sheet.places)
    labels = {"own": (has_data_in_target(cells) * 1, 2)}
    if not kind.by_language:
        labels["target"] = columns, len(sheet.targets)
    if kind is Kind.MISSING_CELL:
        labels["run"] = rows, len(sheet.runs)
    cases = len(np.unique(kind.cases(rows, columns)))
    blend, errors = Blend.fit(*opinions, cells["score"].to_numpy(), cases, labels)
    return blend, held, errors


def _hold_out(sheet: Sheet, parts: Parts, kind: Kind, seed: int) -> tuple[Positions, Opinions]:
    frame, grid, (rows, columns) = sheet.table.frame, parts.grid, sheet.places
    cases, used = kind.cases(rows, columns), np.isin(rows, spaced(len(grid.mixes), MOST_RUNS))
    held, found = np.empty(0, np.intp), []
    for fold in matching_folds(sheet, kind, LANGUAGE_FOLDS if kind.unseen else FOLDS, seed=seed):
        kept, train = np.zeros(grid.scores.shape, bool), fold.train(len(frame)) & used
        kept[rows[train], columns[train]] = True
        inner, inner_rows, inner_columns = grid.keep(kept)
        if kind.by_language and not grid.related.empty:
            # A language that is new here is often new to the table's other tasks too.
            asked = sheet.targets[np.unique(columns[fold.test])].str[:PLAIN]
            inner = replace(inner, related=grid.related.drop(asked, errors="ignore"))
        test = fold.test[used[fold.test]]
        test = test[kind.allows(inner_rows[rows[test]], inner_columns[columns[test]])]
        if len(test) and (inner.sized == grid.sized or kind.unseen):
            places = inner_rows[rows[test]], inner_columns[columns[test]]
            found.append(Parts(inner).ask(kind, frame.iloc[test], *places))
            held = np.r_[held, test]
        if len(held) >= ENOUGH_CELLS and len(np.unique(cases[held])) >= ENOUGH_CASES:
            break
    if not found:
        # Nothing could be held out, but the blend must still know how many parts there are.
        some = parts.ask(kind, frame.iloc[:1], rows[:1], columns[:1])
        return held, Opinions(some.estimates[:, :0], some.doubt[:0])
    return held, Opinions(*(np.concatenate(pieces, axis=-1) for pieces in zip(*found, strict=True)))
