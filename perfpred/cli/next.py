"""`perfpred next`."""

from typing import Any

import click

from perfpred.cli.options import model_option, predictor_argument, task_option
from perfpred.cli.output import json_option
from perfpred.cli.plan import caps_option, deliver, mix_option, out_option, weights_option
from perfpred.cli.reading import read_options
lazy from perfpred.outputs import ADVICE
lazy from perfpred.planning import choose_next
lazy from perfpred.predictors import open_predictor


@click.command("next")
@predictor_argument
@click.option(
    "--targets", multiple=True, metavar="sw,yo", help="What to know.  [default: the table's]"
)
@click.option("-k", type=click.IntRange(1), help="How many.  [default: 5 languages, or 20 cells]")
@click.option(
    "--candidates",
    metavar="ha,zu",
    help="What can be evaluated.  [default: the targets and the table's languages]",
)
@click.option("--costs", metavar="sw:2,yo:0.5", help="The cost of evaluating each.  [default: 1]")
@click.option("--tasks", metavar="xnli,mgsm", help="The tasks to pick cells in.  [default: all]")
@click.option("--task-costs", metavar="mgsm:5", help="A factor on a task's costs.  [default: 1]")
@click.option("--budget", type=float, help="The most that the evaluations may cost.")
@weights_option
@click.option(
    "--new-model/--known-model",
    default=None,
    help="Whether it is for a model or run with no scores yet.  [default: new for a table of "
    "models without --model, and for other tables without --targets]",
)
@click.option(
    "--runs",
    type=click.IntRange(1),
    help="Choose this many mixes to train instead, for the plan that --targets, --budget, --costs, "
    "--weights and the next four options describe.",
)
@mix_option
@click.option(
    "--pivots", metavar="en,sw", help="What can be bought.  [default: the table's, and the targets]"
)
@caps_option
@click.option("--objective", type=click.Choice(["mean", "worst"]), help="[default: mean]")
@model_option
@task_option
@out_option
@read_options
@json_option
def command(
    sources: tuple[str, ...],
    targets: tuple[str, ...],
    out: str | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Choose the languages or tasks to evaluate next, or the mixes to train."""
    if out:
        ADVICE.check(out, *sources)
    trained = open_predictor(sources, model=options["model"], **reading)
    advice = choose_next(trained, ",".join(targets) if targets else None, **options)
    deliver(advice, out, as_json=as_json)
