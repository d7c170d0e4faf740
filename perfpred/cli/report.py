"""`perfpred report`."""

from typing import Any

import click

from perfpred.cli.options import coverage_option, model_option, scores_argument, seed_option
from perfpred.cli.reading import read_options
lazy from perfpred.outputs import REPORT
lazy from perfpred.predictors import read_for
lazy from perfpred.report import write_report


@click.command("report")
@scores_argument
@click.option("--out", type=click.Path(dir_okay=False), default="report.html", show_default=True)
@model_option
@click.option(
    "--targets",
    multiple=True,
    metavar="sw,yo",
    help="The languages to predict.  [default: the most spoken ones without a score]",
)
@click.option("--mix", metavar="en:1000,hi:500", help="The fine-tuning data, or a lone pivot.")
@click.option("--threshold", type=float, help="Give the probability of reaching this score.")
@click.option("--budget", type=float, help="Plan this much more data for the targets.")
@click.option("--predictor", default="auto", show_default=True, help="As in `perfpred train`.")
@coverage_option
@seed_option
@read_options
def command(
    scores: tuple[str, ...],
    out: str,
    targets: tuple[str, ...],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Write one page on what is measured, what is predicted, and how far to trust it."""
    REPORT.check(out, *scores)
    write_report(
        read_for(scores, options["model"], **reading), out, targets=",".join(targets), **options
    )
    click.echo(f"Wrote {out}.")
