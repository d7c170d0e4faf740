"""`perfpred tune`."""

from typing import Any

import click

from perfpred.cli.options import model_option, scores_argument, seed_option
from perfpred.cli.output import json_option, print_json
from perfpred.cli.reading import read_options
from perfpred.report.text import format_tuning
lazy from perfpred.evaluation.tuning import tune
lazy from perfpred.predictors import read_for
lazy from perfpred.scores import read_scores


@click.command("tune")
@scores_argument
@model_option
@click.option("--trials", type=int, help="Trials in all, with those of earlier runs.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="For the trials of each study.")
@click.option("--protocol", help="What to optimise: e1, mixes, pivots, e2 or e2-loose.")
@click.option("--folds", type=int, help="Folds that measure a trial.")
@click.option("--outer-folds", type=int, help="Held-out folds that measure the gain.")
@click.option("--test", metavar="SCORES", help="An official split to measure the gain on.")
@click.option(
    "--storage",
    metavar="ADDRESS",
    help="sqlite:///FILE or postgresql://USER@HOST/DATABASE, in place of your cache.",
)
@seed_option
@read_options
@json_option
def command(
    scores: tuple[str, ...],
    model: str | None,
    test: str | None,
    seed: int,
    reading: dict[str, Any],
    as_json: bool,
    **search: Any,
) -> None:
    """Search for better settings than the paper's, and measure the gain on held-out scores."""
    tuning = tune(
        read_for(scores, model, **reading),
        model=model,
        search={name: value for name, value in search.items() if value is not None},
        test=read_scores(test, **reading) if test else None,
        seed=seed,
    )
    if as_json:
        parts = ("study", "params", "kept_defaults", "history", "importances")
        found = {part: getattr(tuning, part) for part in parts}
        print_json({**tuning.metrics(), **found, "signature": tuning.evaluation.signature})
    else:
        click.echo(format_tuning(tuning))
