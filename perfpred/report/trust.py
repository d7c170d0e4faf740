"""Say in plain words how far predictions can be trusted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from perfpred.evaluation import Evaluation
from perfpred.evaluation.result import BASELINE
from perfpred.predictors.basis import Kind, kinds_across
from perfpred.report.plot_data import common_scale
from perfpred.scores import RUN, ScoreTable
from perfpred.scores.matrix import ScoreMatrices

RIVAL = "additive"
"""What a careful person would do in a spreadsheet: the language's mean plus the run's offset."""

CONFIDENCE = 0.975
KNOWN, NEW = "Languages that have scores", "Languages with no score"
SMALLER = "Smaller languages, when only the largest have scores"
ACROSS = "Gaps that other tasks and models fill"
SITUATIONS = {
    "smaller": (SMALLER, "a smaller language's score"),
    "e1:5": (KNOWN, "a missing score"),
    "mixes:5": (KNOWN, "the score of a new mix"),
    "e2:10": (NEW, "a new language's score"),
    "task:5": (ACROSS, "a task that the model never ran"),
    "task-language:3": (ACROSS, "a language that only other tasks have"),
    "task-begun": (ACROSS, "the rest of a task begun in seven large languages"),
}
"""Each protocol of a report, with whom it speaks for and what it predicts."""

ACROSS_PROTOCOLS = {
    Kind.NEW_TASK: "task:5",
    Kind.NEW_TO_TASK: "task-language:3",
    Kind.BEGUN_TASK: "task-begun",
}

Grade = Literal["far better", "better", "unproven", "no better"]


@dataclass(frozen=True)
class Trust:
    """How a predictor did in one situation. Errors are on the scale of the user's scores.

    Nine errors in ten were at most `usual_limit`. `coverage` and `width` are NaN for a predictor
    whose intervals an evaluation does not measure. `grade` compares it with the mean baseline.
    """

    languages: str
    predicts: str
    grade: Grade
    error: float
    baseline_error: float
    rival_error: float
    usual_limit: float
    coverage: float
    width: float
    cells: int
    targets: int


def protocols_for(table: ScoreTable) -> list[str]:
    """Protocols for smaller languages, known ones (unless each has a single score) and new ones.

    Those across tasks follow, for each kind of gap that the table has.
    """
    known = ["e1:5"] if len(table.frame[RUN].drop_duplicates()) > 1 else []
    if table.kind == "mixes" and len(table.mixes) > 1:
        known = ["mixes:5"]
    gaps = {kind for matrix in ScoreMatrices(table) for kind in kinds_across(matrix)}
    across = [protocol for kind, protocol in ACROSS_PROTOCOLS.items() if kind in gaps]
    return ["smaller", *known, "e2:10", *across]


def judge(evaluation: Evaluation, predictor: str) -> list[Trust]:
    """The trust that each of a report's protocols supports; none for one that could not run."""
    scale, found = common_scale(evaluation.table), []
    rows = evaluation.rows[evaluation.rows["scored"] & (evaluation.rows["predictor"] == predictor)]
    errors = evaluation.by_language[evaluation.by_language["predictor"] == predictor]
    for protocol, own in rows.groupby("protocol", sort=False):
        results = evaluation.results[evaluation.results["protocol"] == protocol]
        figures = results.set_index("predictor")
        mae, by_language = figures["mae"], errors[errors["protocol"] == protocol]
        gains = by_language["baseline_mae"] - by_language["mae"]
        trust = Trust(
            *SITUATIONS[protocol],
            grade=_grade(mae[predictor], mae[BASELINE], gains),
            error=mae[predictor] * scale,
            baseline_error=mae[BASELINE] * scale,
            rival_error=mae[RIVAL] * scale,
            usual_limit=(own["predicted"] - own["score"]).abs().quantile(0.9) * scale,
            coverage=figures["coverage"][predictor],
            width=figures["width"][predictor] * scale,
            cells=len(own),
            targets=len(by_language),
        )
        found.append(trust)
    return found


def _grade(error: float, baseline: float, gains: pd.Series) -> Grade:
    """A lead counts if a one-sided t test over languages, whose errors move together, finds it."""
    if error >= baseline or np.isclose(error, baseline):
        return "no better"
    if not gains.mean() > special.stdtrit(len(gains) - 1, CONFIDENCE) * gains.sem():
        return "unproven"
    return "far better" if error <= baseline / 2 else "better"
