"""Say how far the listed predictions can be trusted, from the calibration of their intervals."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from perfpred.predictors import TrainedPredictor
from perfpred.predictors.basis import Kind
from perfpred.report import backtests
from perfpred.report.backtests import Backtest, Grade
from perfpred.report.listing import MOSTLY
from perfpred.report.units import Unit, units_of

SITUATIONS = {
    Kind.MISSING_CELL: "Gaps in languages that have scores",
    Kind.PARTLY_RUN: "Runs with few scores",
    Kind.NEW_MIX: "A mix that was never trained",
    Kind.NEW_PIVOT: "A pivot that no run had data in",
    Kind.NEW_MODEL: "A model with no score",
    Kind.NEW_TASK: "Tasks that the model never ran",
    Kind.BEGUN_TASK: "Tasks run only in large languages",
    Kind.FEW_SCORES: "Languages with few scores",
    Kind.NEW_LANGUAGE: "Languages with no score",
    Kind.TEXTLESS: "Languages with no score, and no text in the profile",
    Kind.NEW_TO_TASK: "Languages that only other tasks have",
}
UNLIKE = "Languages unlike those measured"
SMALLER = "Smaller languages, when only the largest have scores"


@dataclass(frozen=True, eq=False)
class Trust:
    """How far one kind of prediction is off, in the `unit` of the user's scores.

    `error` is the mean of the errors that the `rows` expect of themselves, each from the quantiles
    that give its interval. `backtest` is on the table's held-out scores of that kind; there is none
    for what comes mostly from the prior, or where too little can be held out. `SMALLER` has no
    rows, and its error is that of its backtest.
    """

    languages: str
    error: float
    unit: Unit
    rows: pd.DataFrame
    backtest: Backtest | None

    @property
    def leading(self) -> bool:
        """Whether it is about the page's answer, rather than its other scores."""
        return bool(self.rows["leading"].any())

    @property
    def grade(self) -> Grade:
        """How the backtest went, against guessing the average score."""
        return self.backtest.grade if self.backtest else "untested"


def judge(trained: TrainedPredictor, scores: pd.DataFrame) -> Iterator[Trust]:
    """The trust in each kind of prediction among `list_scores`, the `leading` ones first."""
    units, rows = units_of(trained.table), scores[~scores["measured"]]
    unlike = rows["prior"] >= MOSTLY
    keys = [
        ~rows["leading"],
        ~unlike,
        rows["kind"].mask(unlike, -1),
        rows["task"].map({task: unit.tasks[0] for task, unit in units.items()}),
    ]
    for (_, testable, kind, task), own in rows.groupby(keys):
        unit = units[task]
        test = backtests.of_calibration(trained, Kind(kind), own, unit) if testable else None
        title = SITUATIONS[kind] if testable else UNLIKE
        yield Trust(title, own["error"].mean(), unit, own, test)


def judge_smaller(
    trained: TrainedPredictor, scores: pd.DataFrame, *, coverage: float
) -> Iterator[Trust]:
    """The protocol `smaller` on the listed models, for each unit in which it can be run."""
    for unit in dict.fromkeys(units_of(trained.table).values()):
        if test := backtests.of_smaller(trained, scores["model"].unique(), unit, coverage):
            yield Trust(SMALLER, test.error, unit, scores.head(0), test)
