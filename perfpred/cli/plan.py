"""`perfpred plan`."""

from typing import Any

import click

from perfpred.cli.options import coverage_option, model_option, predictor_argument, task_option
from perfpred.cli.output import json_option, print_json
from perfpred.cli.reading import read_options
from perfpred.report.text import format_advice
lazy from perfpred.files import write_json
lazy from perfpred.outputs import ADVICE
lazy from perfpred.planning import Result, plan
lazy from perfpred.predictors import open_predictor

weights_option = click.option(
    "--weights", metavar="sw:2,te:0.5", help="How much each target counts.  [default: 1]"
)
mix_option = click.option(
    "--mix", metavar="en:1000,hi:500", help="The data at hand.  [default: none]"
)
caps_option = click.option(
    "--caps", metavar="sw:500", help="The most that can be added, for each or for all."
)
out_option = click.option("--out", metavar="FILE", help="Write the result as JSON.")


@click.command("plan")
@predictor_argument
@click.option("--targets", required=True, multiple=True, metavar="sw,te", help="Whom to serve.")
@click.option("--budget", type=float, help="The most to spend. Without it, just reach the floors.")
@mix_option
@click.option("--pivots", metavar="en,sw", help="What can be bought.  [default: the table's]")
@click.option("--costs", metavar="sw:2,te:0.5", help="The cost of one unit of data.  [default: 1]")
@caps_option
@weights_option
@click.option("--floors", metavar="sw:0.8", help="The score to reach, for each target or for all.")
@click.option(
    "--probability", default=0.9, show_default=True, help="How surely a run must reach each floor."
)
@click.option(
    "--objective", type=click.Choice(["mean", "worst"]), default="mean", show_default=True
)
@click.option("--extrapolate", is_flag=True, help="Allow up to ten times the sizes seen.")
@model_option
@task_option
@coverage_option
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
    """Say which data to buy for a budget, or rank single pivots."""
    if out:
        ADVICE.check(out, *sources)
    trained = open_predictor(sources, model=options["model"], **reading)
    deliver(plan(trained, ",".join(targets), **options), out, as_json=as_json)


def deliver(advice: Result, out: str | None, *, as_json: bool) -> None:
    """Print advice as text or as JSON, and write it to `out`."""
    if out:
        with ADVICE.write(out) as scratch:
            write_json(scratch, advice.to_dict())
    if as_json:
        print_json(advice.to_dict())
    else:
        click.echo(format_advice(advice))
