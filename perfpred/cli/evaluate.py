"""`perfpred evaluate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from perfpred.cli.options import coverage_option, model_option, seed_option
from perfpred.cli.output import json_option, print_json, print_table
from perfpred.cli.reading import read_options

if TYPE_CHECKING:
    from perfpred.evaluation import Evaluation

SUMMARY = ["protocol", "predictor", "cells", "mae", "baseline_mae", "rmse", "coverage", "width"]
RELATIVE = ["protocol", "predictor", "case1", "case1_baseline", "case2", "case2_baseline"]


@click.command("evaluate")
@click.argument("scores")
@model_option
@click.option(
    "--predictor",
    "predictors",
    multiple=True,
    default=["auto", "paper"],
    show_default=True,
    help="auto, paper, paper-none, paper-data-only, tuned, additive or mean. Repeatable.",
)
@click.option(
    "--protocol",
    "protocols",
    multiple=True,
    help="e1, mixes, pivots, e2, e2-loose or e2-sample, with :FOLDS or :all if you like; "
    "language-known:K or model-known:K. Repeatable.",
)
@click.option("--test", metavar="SCORES", help="An official split to predict.")
@click.option(
    "--details", is_flag=True, help="Also print relative accuracy and errors per language."
)
@click.option("--out", metavar="FILE", help="Write the held-out predictions as CSV.")
@coverage_option
@seed_option
@read_options
@json_option
def command(
    scores: str,
    test: str | None,
    details: bool,
    out: str | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Measure predictors on held-out scores, beside the baseline."""
    from perfpred.evaluation import evaluate
    from perfpred.files import write_csv
    from perfpred.outputs import HELD_OUT
    from perfpred.scores import read_scores

    if out:
        HELD_OUT.check(out, scores, test)
    table = read_scores(scores, **reading)
    evaluation = evaluate(table, test=read_scores(test, **reading) if test else None, **options)
    if out:
        with HELD_OUT.write(out) as scratch:
            write_csv(scratch, evaluation.predictions)
    if as_json:
        parts = ("results", "by_language", "skipped", "signature")
        print_json({part: getattr(evaluation, part) for part in parts})
    else:
        print_evaluation(evaluation, details=details)


def print_evaluation(evaluation: Evaluation, *, details: bool = False) -> None:
    """Print the errors, under a line that says what was measured."""
    table, results = evaluation.table, evaluation.results
    bounded = all(metric.bounded for metric in table.metrics.values())
    unit = "on 0-1" if bounded else "in the metric's own unit"
    click.echo(
        f"{table.name}: {len(table):,} scores on {len(table.targets):,} targets, "
        f"profile {evaluation.profile.name}, data {table.hash[:8]}. Errors are {unit}.\n"
    )
    columns = SUMMARY + ["mae_all_rows"] * bool((results["mae_all_rows"] != results["mae"]).any())
    print_table(results[columns].dropna(axis=1, how="all"))
    if details:
        errors = evaluation.by_language
        wide = errors.pivot(index=["protocol", "language"], columns="predictor", values="mae")
        for frame in (results[RELATIVE].dropna(axis=1, how="all"), wide.reset_index()):
            click.echo()
            print_table(frame)
