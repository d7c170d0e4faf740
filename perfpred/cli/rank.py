"""`perfpred rank`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from perfpred.cli.options import seed_option
from perfpred.cli.output import json_option, print_json
from perfpred.cli.reading import read_options
lazy from perfpred.outputs import RANKING
lazy from perfpred.ranking import DEFAULT_SCORES, Ranking, rank
lazy from perfpred.report.rank_plots import check_plots, save_plots
lazy from perfpred.scores import read_scores


def _groups(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict:
    pairs = [text.rpartition("=") for text in given]
    if not all(task and group for task, _, group in pairs):
        raise click.BadParameter("write it as TASK=GROUP, such as 'x*=reasoning'.")
    return {task: group for task, _, group in pairs}


def _choices(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict:
    pairs = [text.rpartition("=") for text in given]
    return {task or "*": click.INT(count) for task, _, count in pairs}


@click.command("rank")
@click.argument("scores", nargs=-1)
@click.option(
    "--by",
    type=click.Choice(["overall", "language", "group", "checkpoint", "pair", "cell"]),
    default="overall",
    show_default=True,
    help="The table to print or write.",
)
@click.option(
    "--ties",
    type=click.Choice(["average", "ordinal"]),
    default="average",
    show_default=True,
    help="Tied models share their mean rank, or the first in the input wins.",
)
@click.option(
    "--weigh",
    type=click.Choice(["tasks", "languages"]),
    default="tasks",
    show_default=True,
    help="Each task in each language counts the same, or each language does.",
)
@click.option(
    "--checkpoints",
    type=click.Choice(["apart", "together"]),
    default="apart",
    show_default=True,
    help="Each NAME@CHECKPOINT is a model, or recipes are ranked at each checkpoint and averaged.",
)
@click.option("--at", metavar="CHECKPOINT", help="Rank the recipes at this checkpoint alone.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="TASK=GROUP",
    callback=_groups,
    help="Put tasks in a group for --by group; * is a wildcard.",
)
@click.option("--normalise", is_flag=True, help="Add accuracy scaled from chance, 0, to 1.")
@click.option(
    "--choices",
    multiple=True,
    metavar="[TASK=]N",
    callback=_choices,
    help="The number of options in a task. Implies --normalise.",
)
@click.option("--fill", is_flag=True, help="Predict missing scores, and rank on everything.")
@click.option(
    "--confidence",
    type=click.FloatRange(0.5, 1, max_open=True),
    default=0.95,
    show_default=True,
    help="The level of the intervals and tests.",
)
@click.option("--out", multiple=True, metavar="FILE", help="Write the table as .md, .csv or .tex.")
@click.option(
    "--plots", type=click.Path(file_okay=False), metavar="DIR", help="Draw PNG plots here."
)
@seed_option
@read_options
@json_option
def command(
    scores: tuple[str, ...],
    by: str,
    out: tuple[str, ...],
    plots: str | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Rank models by their average rank over tasks and languages; lower is better.

    SCORES are harness results, tables, folders or catalogue names; by default, sib200/llms.
    """
    for path in out:
        RANKING.check(path, *scores)
    if plots:
        check_plots(Path(plots))
    options["normalise"] |= bool(options["choices"])
    ranking = rank(read_scores(list(scores) or DEFAULT_SCORES, **reading), **options)
    for path in out:
        ranking.write(path, by)
    if plots:
        save_plots(ranking, Path(plots))
    if as_json:
        print_json(_as_json(ranking, by))
    else:
        click.echo(ranking.to_text(by))
        click.echo("\n".join(_remarks(ranking)))


def _as_json(ranking: Ranking, by: str) -> dict[str, Any]:
    facts = ["observations", "possible", "ties", "weigh", "confidence", "seed", "data"]
    tables = ["pairs", "by_group", "by_language", "by_checkpoint"] + ["cells"] * (by == "cell")
    return {
        "ranking": ranking.overall,
        "lower_is_better": True,
        "metrics": [
            {"task": task, "metric": metric.name, "higher_is_better": metric.higher_is_better}
            for task, metric in ranking.metrics.items()
        ],
        "verdict": ranking.verdict,
        "friedman": ranking.friedman and asdict(ranking.friedman),
        **{name: getattr(ranking, name) for name in facts + tables},
    }


def _remarks(ranking: Ranking) -> list[str]:
    remarks = [f"Ranked on {ranking.observations:,} of {ranking.possible:,} observations."]
    if ranking.overall["lower"].notna().all():
        remarks[0] += f" Intervals are {100 * ranking.confidence:g}% bootstrap intervals."
    else:
        remarks[0] += " That is too few for intervals."
    if predicted := ranking.overall["predicted"].sum():
        remarks.append(
            f"Predicted scores: {predicted:,}, marked by --by cell. The intervals allow for them; "
            "the tests leave them out."
        )
    if test := ranking.friedman:
        p_value = f"= {test.p_value:.2g}" if test.p_value > 1e-10 else "< 1e-10"
        remarks.append(f"Friedman's test that all models are alike: p {p_value}.")
    return [*remarks, ranking.direction, ranking.verdict]
