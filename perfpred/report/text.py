"""Results as text for a terminal, the same from a command and from a stage."""

import shlex

lazy import pandas as pd
lazy from tabulate import tabulate

lazy from perfpred.evaluation import Evaluation
lazy from perfpred.evaluation.tuning import Tuning
lazy from perfpred.planning import NextCells, NextRuns, PivotRanking, Plan, Result
lazy from perfpred.predictors.tuned.search import PAPER
lazy from perfpred.scores import ScoreTable
lazy from perfpred.scores.rows import listed

SUMMARY = ["protocol", "predictor", "cells", "mae", "baseline_mae", "rmse", "coverage", "width"]
RELATIVE = ["protocol", "predictor", "case1", "case1_baseline", "case2", "case2_baseline"]
SHOWN = 10
"""How many pivots or targets a list of the best or the worst holds."""


def format_table(frame: pd.DataFrame, *, digits: int = 4) -> str:
    """A frame without its index, with blanks for missing values."""
    text = [i for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    numbers = text if rows else True
    return tabulate(rows, list(frame), floatfmt=f".{digits}f", disable_numparse=numbers)


def format_evaluation(evaluation: Evaluation, *, details: bool = False) -> str:
    """The errors, under a line that says what was measured."""
    table, results = evaluation.table, evaluation.results
    columns = SUMMARY + ["mae_all_rows"] * bool((results["mae_all_rows"] != results["mae"]).any())
    frames = [results[columns].dropna(axis=1, how="all")]
    if details:
        errors = evaluation.by_language
        wide = errors.pivot(index=["protocol", "language"], columns="predictor", values="mae")
        frames += [results[RELATIVE].dropna(axis=1, how="all"), wide.reset_index()]
    heading = (
        f"{table.name}: {len(table):,} scores on {len(table.targets):,} targets, profile "
        f"{evaluation.profile.name}, data {table.hash[:8]}. Errors are {_unit(table)}."
    )
    return "\n\n".join([heading, *map(format_table, frames)])


def format_tuning(tuning: Tuning) -> str:
    """The settings to use, then the held-out errors and what they show."""
    table, history, gap = tuning.evaluation.table, tuning.history, tuning.difference
    pruned = (history["state"] == "pruned").sum()
    choice = (
        "None was clearly better than the paper's defaults, so those are kept."
        if tuning.kept_defaults
        else "The best one replaces the paper's defaults."
    )
    settings = pd.DataFrame(
        [(name, _short(PAPER[name]), _short(value)) for name, value in tuning.params.items()],
        columns=["parameter", "paper", "chosen"],
    )
    if gap.upper < 0:
        verdict = "Tuning helps here."
    elif gap.lower > 0:
        verdict = "Tuning hurts here: use `paper`."
    else:
        verdict = "Tuning makes no clear difference here: `paper` serves as well."
    interval = f"95% interval {gap.lower:+.4f} to {gap.upper:+.4f}"
    parts = [
        f"{table.name}: {len(history)} trials, {pruned} pruned. {choice}",
        format_table(settings.merge(tuning.importances, how="left"), digits=2),
        f"On scores that no study saw (errors {_unit(table)}):",
        format_table(tuning.evaluation.results[["protocol", "predictor", "cells", "mae"]]),
        f"tuned - paper: {gap.mean:+.4f} ({interval}). {verdict}",
    ]
    return "\n\n".join(parts)


def format_predictions(answers: pd.DataFrame) -> str:
    """Predictions, with a mix that all share said once, and any verdicts from best to worst."""
    heading = ""
    if "mix" in answers and answers["mix"].nunique() == 1:
        heading, answers = (
            f"Fine-tuned on {answers['mix'].iloc[0]}\n\n",
            answers.drop(columns="mix"),
        )
    if {"probability", "verdict"} <= set(answers):
        answers = answers.sort_values("probability", ascending=False, kind="stable")
    return heading + format_table(answers, digits=3)


def format_threshold(threshold: float, table: ScoreTable) -> str:
    """What a verdict is about, and which way is better."""
    return f"Verdicts are on a score of {threshold:g} or better; {direction(table)}."


def direction(table: ScoreTable) -> str:
    """Which way is better, in words; task by task where they differ."""
    tasks: dict[str, list[str]] = {}
    for task, metric in table.metrics.items():
        tasks.setdefault(metric.direction, []).append(task)
    if len(tasks) == 1:
        return next(iter(tasks))
    return "; ".join(f"{words} for {listed(names)}" for words, names in tasks.items())


def format_advice(advice: Result) -> str:
    """The summary and notes of a plan or a choice of evaluations, above its tables."""
    if isinstance(advice, Plan):
        others = advice.alternatives.drop(columns="mix")
        tables = {
            "Data to add": advice.purchases.astype({"current": int}),
            "Targets": advice.targets.dropna(axis=1, how="all"),
            "Other ways to spend, and the expected gain over each": others,
            "Score against budget": advice.curve.drop(columns="mix"),
        }
    elif isinstance(advice, PivotRanking):
        tables = {"Best pivots": advice.ranking.head(SHOWN), "Targets": advice.targets}
    elif isinstance(advice, NextRuns):
        tables = {"Mixes to train": advice.runs}
    elif isinstance(advice, NextCells):
        tables = {
            "Cells to evaluate": advice.steps.drop(columns="target"),
            "Tasks that stay most uncertain": advice.tasks.nlargest(SHOWN, "after"),
        }
    else:
        tables = {
            "Languages to evaluate": advice.steps,
            "Targets that stay most uncertain": advice.targets.nlargest(SHOWN, "after"),
        }
    parts = [f"\n{title}\n{format_table(t, digits=3)}" for title, t in tables.items() if len(t)]
    if names := getattr(advice, "harness_tasks", ()):
        parts.append(f"\nThe harness's tasks, quoted for a shell\n{shlex.quote(','.join(names))}")
    return "\n".join([advice.summary, *advice.notes, *parts])


def _unit(table: ScoreTable) -> str:
    """The scale of an evaluation's errors, in words."""
    metrics = table.metrics.values()
    if not all(metric.bounded for metric in metrics):
        scaled = {metric.scale for metric in metrics} - {1}
        return "in the metric's own unit" + "".join(f", divided by {scale:g}" for scale in scaled)
    spans = {metric.span for metric in metrics if metric.offset or metric.scale not in (1, 100)}
    return "on 0-1" + "".join(f", as shares of the range {span}" for span in sorted(spans))


def _short(value: float | str) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
