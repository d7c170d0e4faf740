"""Every picture that an evaluation has the data for."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from perfpred.evaluation import Evaluation
from perfpred.evaluation.result import BASELINE
from perfpred.features import Profile
from perfpred.features.builtin import GENERIC
from perfpred.report import error_plots, plot_data, profile_plots
from perfpred.report.heat_map import heat_map
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import ScoreMatrices

MOST_MATRICES = 3


def pictures(
    evaluation: Evaluation, *, importances: pd.DataFrame | None = None
) -> dict[str, Figure]:
    """The pictures that make sense for this evaluation, under names fit for files.

    `importances` is what a trained predictor's method of that name returns.
    """
    return comparing_pictures(evaluation) | _of_first(evaluation, importances, "the predictor")


def comparing_pictures(evaluation: Evaluation) -> dict[str, Figure]:
    """Those of the scores and the profile, and the errors of all predictors side by side."""
    table, profile = evaluation.table, evaluation.profile
    return {
        **heat_maps(table, profile, "family"),
        **heat_maps(table, profile, "size"),
        **_errors(evaluation),
        **profile_pictures(table, profile),
    }


def predictor_pictures(
    evaluation: Evaluation, importances: pd.DataFrame, predictor: str
) -> dict[str, Figure]:
    """One predictor's errors beside the baseline's, its calibration and its importances."""
    rows = evaluation.rows
    own = replace(evaluation, rows=rows[rows["predictor"].isin([predictor, BASELINE])])
    return _errors(own) | _of_first(own, importances, predictor)


def heat_maps(table: ScoreTable, profile: Profile, order: plot_data.Order) -> dict[str, Figure]:
    """A heat map for each of the largest tasks, or models and tasks; later ones are numbered."""
    matrices = sorted(ScoreMatrices(table), key=lambda matrix: -len(matrix.table))
    drawn = {}
    for number, matrix in enumerate(matrices[:MOST_MATRICES], 1):
        title = (
            f"Measured scores, by {'language family' if order == 'family' else 'amount of text'}"
        )
        if len(matrices) > 1:
            names = matrix.table.frame.iloc[0][["model", "task"]].drop(
                matrix.run_column, errors="ignore"
            )
            title += f" ({number} of {len(matrices)}): {', '.join(filter(None, names))}"
        grid = plot_data.score_grid(matrix, profile, order)
        name = f"scores-by-{order}" + f"-{number}" * (number > 1)
        drawn[name] = heat_map(grid, matrix.metric, title, families=order == "family")
    return drawn


def _errors(evaluation: Evaluation) -> dict[str, Figure]:
    drawn = {}
    if evaluation.rows["predictor"].nunique() > 1:
        if len(errors := plot_data.language_errors(evaluation)):
            drawn["errors-by-language"] = error_plots.errors_by_language(errors)
        if len(errors := plot_data.known_score_errors(evaluation)) > 1:
            drawn["error-by-known-scores"] = error_plots.error_by_known_scores(errors)
    return drawn


def _of_first(
    evaluation: Evaluation, importances: pd.DataFrame | None, whose: str
) -> dict[str, Figure]:
    """The calibration of the first predictor that has intervals, and these importances."""
    drawn = {}
    if len(curves := plot_data.coverage_curves(evaluation)):
        drawn["calibration"] = error_plots.calibration(curves)
    if importances is not None and importances["importance"].sum() > 0:
        drawn["importances"] = error_plots.importance_by_group(importances, whose)
    return drawn


def profile_pictures(table: ScoreTable, profile: Profile) -> dict[str, Figure]:
    """Pre-training sizes and type counts, if the profile is that of a real model."""
    drawn = {}
    measures = plot_data.language_measures(table, profile)
    if profile.lists_pretraining and measures["data_size"].notna().any():
        drawn["pretraining-sizes"] = profile_plots.pretraining_sizes(measures, profile.name)
    if profile.name != GENERIC and measures["types"].notna().any():
        drawn["type-counts"] = profile_plots.type_counts(measures, profile.name)
    return drawn
