"""`perfpred evaluate`."""

from typing import Any

import click

from perfpred.cli.options import coverage_option, model_option, scores_argument, seed_option
from perfpred.cli.output import json_option, print_json
from perfpred.cli.reading import read_options
from perfpred.report.text import format_evaluation
lazy from perfpred.evaluation import evaluate
lazy from perfpred.files import write_csv
lazy from perfpred.outputs import HELD_OUT
lazy from perfpred.predictors import read_for
lazy from perfpred.scores import read_scores


@click.command("evaluate")
@scores_argument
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
    "smaller or smaller:K, where only the K largest languages are known; "
    "language-known:K or model-known:K; on several tasks, task, task-language or task-begun:K. "
    "Repeatable.",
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
    scores: tuple[str, ...],
    test: str | None,
    details: bool,
    out: str | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Measure predictors on held-out scores, beside the baseline."""
    if out:
        HELD_OUT.check(out, *scores, test)
    table = read_for(scores, options["model"], **reading)
    evaluation = evaluate(table, test=read_scores(test, **reading) if test else None, **options)
    if out:
        with HELD_OUT.write(out) as scratch:
            write_csv(scratch, evaluation.predictions)
    if as_json:
        parts = ("results", "by_language", "skipped", "signature")
        print_json({part: getattr(evaluation, part) for part in parts})
    else:
        click.echo(format_evaluation(evaluation, details=details))
