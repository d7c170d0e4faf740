"""`perfpred plan`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from perfpred.cli.options import coverage_option
from perfpred.cli.output import json_option, print_json, print_table

if TYPE_CHECKING:
    import pandas as pd

    from perfpred.planning.result import Advice

SHOWN_PIVOTS = 10

weights_option = click.option(
    "--weights", metavar="sw:2,te:0.5", help="How much each target counts.  [default: 1]"
)
out_option = click.option("--out", metavar="FILE", help="Write the result as JSON.")


@click.command("plan")
@click.argument("folder", metavar="DIR")
@click.option("--targets", required=True, multiple=True, metavar="sw,te", help="Whom to serve.")
@click.option("--budget", type=float, help="The most to spend. Without it, just reach the floors.")
@click.option("--mix", metavar="en:1000,hi:500", help="The data at hand.  [default: none]")
@click.option("--pivots", metavar="en,sw", help="What can be bought.  [default: the table's]")
@click.option("--costs", metavar="sw:2,te:0.5", help="The cost of one unit of data.  [default: 1]")
@click.option("--caps", metavar="sw:500", help="The most that can be added, for each or for all.")
@weights_option
@click.option("--floors", metavar="sw:0.8", help="The score to reach, for each target or for all.")
@click.option(
    "--objective", type=click.Choice(["mean", "worst"]), default="mean", show_default=True
)
@click.option("--extrapolate", is_flag=True, help="Allow up to ten times the sizes seen.")
@click.option("--model", help="Which model, if the scores have several.")
@click.option("--task", help="Which task, if the scores have several.")
@coverage_option
@out_option
@json_option
def command(
    folder: str, targets: tuple[str, ...], out: str | None, as_json: bool, **options: Any
) -> None:
    """Say which data to buy for a budget, or rank single pivots."""
    from perfpred.outputs import ADVICE
    from perfpred.planning import Plan, plan

    if out:
        ADVICE.check(out, folder)
    advice = plan(folder, ",".join(targets), **options)
    if isinstance(advice, Plan):
        tables = {
            "Data to add": advice.purchases.astype({"current": int}),
            "Targets": advice.targets.dropna(axis=1, how="all"),
            "Other ways to spend, and the predicted gain over each": advice.alternatives.drop(
                columns="mix"
            ),
            "Score against budget": advice.curve.drop(columns="mix"),
        }
    else:
        tables = {"Best pivots": advice.ranking.head(SHOWN_PIVOTS), "Targets": advice.targets}
    deliver(advice, tables, out, as_json=as_json)


def deliver(
    advice: Advice, tables: dict[str, pd.DataFrame], out: str | None, *, as_json: bool
) -> None:
    """Print advice with its tables, or as JSON, and write it to `out`."""
    from perfpred.files import write_json
    from perfpred.outputs import ADVICE

    if out:
        with ADVICE.write(out) as scratch:
            write_json(scratch, advice.to_dict())
    if as_json:
        print_json(advice.to_dict())
        return
    click.echo("\n".join([advice.summary, *advice.notes]))
    for title, frame in tables.items():
        if len(frame):
            click.echo(f"\n{title}")
            print_table(frame, digits=3)
