"""`perfpred check`"""

import logging
from dataclasses import asdict
from typing import Any

import click
lazy import pandas as pd

from perfpred.cli.output import json_option, print_json, print_table
from perfpred.cli.reading import read_options
lazy from perfpred.languages import Language
lazy from perfpred.outputs import SCORES
lazy from perfpred.scores import RUN, write_scores
lazy from perfpred.scores.options import Options
lazy from perfpred.scores.reading import read_quietly
lazy from perfpred.scores.rows import counted

log = logging.getLogger(__name__)


@click.command()
@click.argument("scores", nargs=-1, required=True)
@click.option(
    "--out", metavar="FILE", help="Write the scores as a clean CSV file in the long form."
)
@read_options
@json_option
def command(
    scores: tuple[str, ...], out: str | None, reading: dict[str, Any], as_json: bool
) -> None:
    """Say how SCORES are read: layout, scale, languages, and what is left out."""
    if out:
        SCORES.check(out, *scores)
    table = read_quietly(scores, Options(**reading))
    counts = {
        "score": len(table),
        "run": len(table.frame[RUN].drop_duplicates()),
        "model": table.frame["model"].nunique(),
        "pivot": len(table.pivots),
        "target": len(table.targets),
    }
    tasks = pd.DataFrame({"task": task, **asdict(metric)} for task, metric in table.metrics.items())
    tasks = tasks.rename(columns={"name": "metric"}).astype({"chance": float})
    tasks["scores"] = tasks["task"].map(table.frame["task"].value_counts())
    languages = pd.DataFrame(
        {"written": label, "key": key, "language": Language.from_key(key).name}
        for key, label in table.labels.items()
    )
    if out:
        write_scores(table, out)
        log.info("Wrote %s.", out)

    if as_json:
        summary = {"name": table.name, "kind": table.kind, "hash": table.hash}
        numbers = {f"{noun}s": count for noun, count in counts.items()}
        print_json(
            summary | numbers | {"notes": table.notes, "tasks": tasks, "languages": languages}
        )
        return
    click.echo(f"{table.name}: {', '.join(counted(n, noun) for noun, n in counts.items() if n)}")
    click.echo("\n".join([*table.notes, f"Hash of the content: {table.hash}", ""]))
    metrics = table.metrics.values()
    shown = tasks.assign(range=[m.span for m in metrics], direction=[m.direction for m in metrics])
    print_table(shown[["task", "metric", "range", "direction", "chance", "scores"]], digits=2)
    click.echo()
    print_table(languages)
