"""`perfpred predict`."""

from typing import Any

import click

from perfpred.cli.options import coverage_option, model_option, predictor_argument, task_option
from perfpred.cli.output import json_option, print_json, print_table
from perfpred.cli.reading import read_options
from perfpred.report.text import direction, format_predictions, format_threshold
lazy from perfpred.files import write_csv
lazy from perfpred.outputs import PREDICTIONS
lazy from perfpred.predictors import open_predictor


@click.command("predict")
@predictor_argument
@click.option("--targets", multiple=True, metavar="sw,yo", help="The languages to predict.")
@click.option("--mix", metavar="en:1000,hi:500", help="The fine-tuning data, or a lone pivot.")
@model_option
@task_option
@click.option("--queries", metavar="FILE", help="The long form without scores, or a SumEval file.")
@click.option("--threshold", type=float, help="Give the probability of reaching this score.")
@click.option("--explain", is_flag=True, help="Show which known languages drive each new one.")
@click.option("--out", metavar="FILE", help="Write the predictions as CSV.")
@coverage_option
@read_options
@json_option
def command(
    sources: tuple[str, ...],
    targets: tuple[str, ...],
    queries: str | None,
    threshold: float | None,
    explain: bool,
    out: str | None,
    coverage: float,
    reading: dict[str, Any],
    as_json: bool,
    **run: str | None,
) -> None:
    """Predict scores, with intervals, from other scores or from a saved predictor."""
    if bool(targets) == bool(queries):
        raise click.UsageError("Give either --targets or --queries.")
    if queries and (explain or run["mix"]):
        raise click.UsageError("--mix and --explain go with --targets.")
    if out:
        PREDICTIONS.check(out, queries, *sources)
    trained = open_predictor(sources, model=run["model"], **reading)
    if queries:
        answers = trained.predict_queries(
            queries, model=run["model"], task=run["task"], coverage=coverage, threshold=threshold
        )
    else:
        answers = trained.predict(",".join(targets), coverage=coverage, threshold=threshold, **run)
    if out:
        with PREDICTIONS.write(out) as scratch:
            write_csv(scratch, answers)
    new = answers["target"][answers["basis"].str.startswith("new language")] if explain else []
    drivers = {t: trained.explain(t, model=run["model"], task=run["task"]).head(5) for t in new}
    if as_json:
        judged = {} if threshold is None else {"direction": direction(trained.table)}
        print_json({"predictions": answers, **judged} | ({"drivers": drivers} if explain else {}))
        return
    if out:
        click.echo(f"Wrote {len(answers):,} predictions to {out}.")
    else:
        click.echo(format_predictions(answers))
    if threshold is not None:
        click.echo(f"\n{format_threshold(threshold, trained.table)}")
    for target, languages in drivers.items():
        share = languages.pop("prior").iloc[0]
        click.echo(
            f"\nThe answer for {target} is {share:.0%} the prior's, which says how scores fall off "
            f"in public tables,\nand {1 - share:.0%} the table's own trend. It rests most on:"
        )
        print_table(languages, digits=3)
