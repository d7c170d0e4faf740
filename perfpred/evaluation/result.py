"""Held-out predictions, and everything that derives from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import pandas as pd

from perfpred.evaluation.metrics import losses_of, summarise
from perfpred.evaluation.relative import relative_accuracy
from perfpred.features import Profile
from perfpred.protocols import asks_new_languages
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.mixes import spell_mix

BASELINE = "mean"
TEST = "test"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What each predictor said about scores that it had not seen. Errors are on 0-1.

    `rows` has `predictor`, `protocol`, `fold`, the cell in language keys, `score`, `predicted`
    and, for `auto`, `lower`, `upper`, `spread` and `basis`. Rows that are not `held_out` are only
    there to be compared with in the relative evaluation; errors are taken over the `scored` ones.
    `skipped` lists what could not be held out, and `signature` all that the figures depend on.
    """

    table: ScoreTable
    profile: Profile = field(repr=False)
    rows: pd.DataFrame = field(repr=False)
    skipped: pd.DataFrame = field(repr=False)
    signature: Mapping[str, Any]

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row per protocol and predictor.

        `mae` and `rmse` stand beside `baseline_mae`; `mae_all_rows` also counts the rows with data
        in a held-out language. `coverage`, `width` and `interval_score` judge the intervals.
        `case1` and `case2` are the relative accuracies, each with its `_baseline`.
        """
        signs = {t: m.sign for t, m in self.table.metrics.items() if m.higher_is_better is not None}
        records = []
        for (protocol, predictor), rows in self.rows.groupby(["protocol", "predictor"], sort=False):
            by_language = asks_new_languages(protocol)
            measure = partial(summarise, by_language=by_language, coverage=self._coverage)
            records.append(
                {
                    "predictor": predictor,
                    "protocol": protocol,
                    "cells": int(rows["scored"].sum()),
                    **measure(rows[rows["scored"]]),
                    "mae_all_rows": measure(rows[rows["held_out"]])["mae"],
                    **relative_accuracy(rows, signs=signs),
                }
            )
        return _beside_baseline(pd.DataFrame(records), ["protocol"])

    @cached_property
    def by_language(self) -> pd.DataFrame:
        """`mae`, `baseline_mae` and `coverage` per protocol, predictor and `target` (a key).

        `language` is the user's spelling.
        """
        rows = self.rows[self.rows["scored"]]
        losses = losses_of(rows, self._coverage)[["mae", "coverage"]]
        keys = [rows[column] for column in ("protocol", "predictor", "target")]
        errors = losses.groupby(keys, sort=False).mean().reset_index()
        errors.insert(3, "language", errors["target"].map(self.table.labels))
        return _beside_baseline(errors, ["protocol", "target"])

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The held-out predictions in the user's spelling, on the 0-1 scale."""
        rows = self.rows[self.rows["held_out"]]
        wanted = ["predictor", "protocol", "fold", *CELL, "score", "predicted", "lower", "upper"]
        rows = rows[[column for column in [*wanted, "basis", "scored"] if column in rows]]
        mixes = {mix: spell_mix(mix, self.table.labels) for mix in rows["mix"].unique()}
        spelled = {"mix": rows["mix"].map(mixes), "target": rows["target"].map(self.table.labels)}
        return rows.assign(**spelled).reset_index(drop=True)

    def metrics(self, predictor: str) -> dict[str, float]:
        """One predictor's results under flat names: `e1_mae`, `e2_baseline_mae`, ...

        A protocol's number of folds is left out of the name, so that runs compare.
        """
        results = self.results[self.results["predictor"] == predictor].set_index("protocol")
        short = [p if "known" in p else p.partition(":")[0] for p in results.index]
        names = short if len(set(short)) == len(short) else results.index
        numbers = results.drop(columns="predictor").set_axis(names).stack().dropna()
        return {
            f"{protocol}_{metric}".replace("-", "_").replace(":", "_"): float(value)
            for (protocol, metric), value in numbers.items()
        }

    @property
    def _coverage(self) -> float:
        return self.signature["coverage"]


def _beside_baseline(errors: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    baseline = errors.loc[errors["predictor"] == BASELINE, [*keys, "mae"]]
    beside = errors.merge(baseline.rename(columns={"mae": "baseline_mae"}), on=keys, how="left")
    beside.insert(list(beside).index("mae") + 1, "baseline_mae", beside.pop("baseline_mae"))
    return beside
