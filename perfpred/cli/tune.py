"""`perfpred tune`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from perfpred.cli.options import model_option, seed_option
from perfpred.cli.output import json_option, print_json, print_table
from perfpred.cli.reading import read_options

if TYPE_CHECKING:
    from perfpred.evaluation.tuning import Tuning


@click.command("tune")
@click.argument("scores")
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
    scores: str,
    model: str | None,
    test: str | None,
    seed: int,
    reading: dict[str, Any],
    as_json: bool,
    **search: Any,
) -> None:
    """Search for better settings than the paper's, and measure the gain on held-out scores."""
    from perfpred.evaluation.tuning import tune
    from perfpred.scores import read_scores

    tuning = tune(
        read_scores(scores, **reading),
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
        print_tuning(tuning)


def print_tuning(tuning: Tuning) -> None:
    """Print the settings to use, then the held-out errors and what they show."""
    import pandas as pd

    from perfpred.predictors.tuned.search import PAPER

    history, gap = tuning.history, tuning.difference
    pruned = (history["state"] == "pruned").sum()
    choice = (
        "None was clearly better than the paper's defaults, so those are kept."
        if tuning.kept_defaults
        else "The best one replaces the paper's defaults."
    )
    click.echo(
        f"{tuning.evaluation.table.name}: {len(history)} trials, {pruned} pruned. {choice}\n"
    )
    settings = pd.DataFrame(
        [(name, _short(PAPER[name]), _short(value)) for name, value in tuning.params.items()],
        columns=["parameter", "paper", "chosen"],
    )
    print_table(settings.merge(tuning.importances, how="left"), digits=2)
    click.echo("\nOn scores that no study saw (errors on 0-1):\n")
    print_table(tuning.evaluation.results[["protocol", "predictor", "cells", "mae"]])
    if gap.upper < 0:
        verdict = "Tuning helps here."
    elif gap.lower > 0:
        verdict = "Tuning hurts here: use `paper`."
    else:
        verdict = "Tuning makes no clear difference here: `paper` serves as well."
    interval = f"95% interval {gap.lower:+.4f} to {gap.upper:+.4f}"
    click.echo(f"\ntuned - paper: {gap.mean:+.4f} ({interval}). {verdict}")


def _short(value: float | str) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
