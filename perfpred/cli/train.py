"""`perfpred train`."""

from typing import Any

import click

from perfpred.cli.options import model_option, scores_argument, seed_option
from perfpred.cli.output import json_option, print_json
from perfpred.cli.reading import read_options
lazy from perfpred.outputs import PREDICTOR
lazy from perfpred.predictors import read_for, train
lazy from perfpred.scores.rows import counted


@click.command("train")
@scores_argument
@click.option("--out", required=True, metavar="DIR", help="The folder to save the predictor in.")
@model_option
@click.option(
    "--predictor",
    default="auto",
    show_default=True,
    help="auto, paper, paper-none, paper-data-only, tuned, additive or mean.",
)
@seed_option
@read_options
@json_option
def command(
    scores: tuple[str, ...], out: str, reading: dict[str, Any], as_json: bool, **options: Any
) -> None:
    """Fit a predictor to all the scores, and save it."""
    PREDICTOR.check(out)
    trained = train(read_for(scores, options["model"], **reading), **options)
    trained.save(out)
    name, table, profile = options["predictor"], trained.table, trained.profile.name
    if as_json:
        facts = {"scores": len(table), "data": table.hash, "profile": profile}
        print_json({"predictor": name, "out": out, **facts})
    else:
        click.echo(f"Saved {name} in {out}: {counted(len(table), 'score')}, profile {profile}.")
