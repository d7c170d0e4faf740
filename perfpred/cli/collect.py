"""`perfpred collect`: measure scores with a real encoder."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import click

from perfpred.cli.output import json_option, print_json, print_table
from perfpred.errors import InputError
lazy from perfpred.collect import FineTuning, LinearHead, collect_scores, save_scores
lazy from perfpred.collect.saving import check_outputs


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _seeds(text: str) -> list[int]:
    return [click.INT(seed) for seed in _listed(text)]


def _mixes_of(runs: BinaryIO) -> tuple[str, ...]:
    try:
        return tuple(str(run["mix"]) for run in json.load(runs)["runs"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{runs.name} lists no runs. Give what `perfpred next --runs 5 --json` prints, such as "
            '{"runs": [{"mix": "en:500,sw:100"}]}.'
        ) from error


@click.command()
@click.argument("encoder")
@click.option("--out", required=True, help="The .csv or .csv.gz to write; its record goes beside.")
@click.option("--task", default="sib200", help="sib200 (default), pos, ner, or your own folder.")
@click.option("--pivots", default="", help="Languages to train on, such as en,hi,sw.")
@click.option("--mixes", type=int, help="Design this many mixes of the pivots.")
@click.option(
    "--design",
    type=click.Choice(["spread", "practical"]),
    help="How to design them. Default: spread for classification, practical for tagging.",
)
@click.option("--mix", multiple=True, help="A mix to run, such as en:500,hi:100. Repeatable.")
@click.option(
    "--runs",
    type=click.File("rb"),
    help="The JSON of `perfpred next --runs`, whose mixes to run; - for standard input.",
)
@click.option("--targets", default="", help="Languages to score. Default: all.")
@click.option("--seeds", default="0", help="Seeds, such as 0,1,2. Default: 0.")
@click.option("--repeated", type=click.IntRange(0), help="Give only this many mixes every seed.")
@click.option(
    "--method",
    type=click.Choice(["head", "finetune"]),
    default="head",
    help="A linear head on the frozen encoder (default), or full fine-tuning.",
)
@click.option("--layer", type=int, help="Default: two thirds up for a head, else the last.")
@click.option("--precision", help="float32 or bfloat16. Default for a head: the faster.")
@click.option("--penalty", type=float, help="Head: the strength of the L2 penalty.")
@click.option(
    "--centre/--no-centre",
    default=None,
    help="Head: subtract each language's mean. Default: yes, except for entities.",
)
@click.option("--epochs", type=int, help="Fine-tuning: passes over the mix.")
@click.option("--learning-rate", type=float, help="Fine-tuning: the peak rate.")
@click.option("--batch-size", type=int, help="Fine-tuning: sentences per step.")
@click.option("--name", help="The model's name in the table. Default: the encoder's.")
@json_option
def command(
    encoder: str,
    out: str,
    task: str,
    pivots: str,
    mixes: int | None,
    design: str | None,
    mix: tuple[str, ...],
    runs: BinaryIO | None,
    targets: str,
    seeds: str,
    repeated: int | None,
    method: str,
    layer: int | None,
    precision: str | None,
    name: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure scores with a real encoder.

    Trains ENCODER (a hub name or a folder) on each pivot or mix, and scores it on every target.
    Run the same command again to resume.
    """
    mix += _mixes_of(runs) if runs else ()
    if mix and mixes is not None:
        raise InputError("Give --mixes to design mixes or --mix to list them, not both.")
    kind = LinearHead if method == "head" else FineTuning
    given = {setting: value for setting, value in settings.items() if value is not None}
    if foreign := sorted(given.keys() - {field.name for field in fields(kind)}):
        raise InputError(f"--{foreign[0].replace('_', '-')} does not apply to --method {method}.")
    record = check_outputs(out, *Path(task).glob("*/*"))
    scores = collect_scores(
        encoder,
        task,
        pivots=_listed(pivots),
        mixes=mix or mixes,
        targets=_listed(targets),
        seeds=_seeds(seeds),
        repeated=repeated,
        method=kind(**given),
        layer=layer,
        precision=precision,
        name=name,
        design=design,
    )
    save_scores(scores, out)
    if as_json:
        print_json({"out": out, "scores": len(scores), "record": scores.attrs["record"]})
        return
    by_target = scores.groupby("target", sort=False)["score"]
    print_table(by_target.agg(mean="mean", lowest="min", highest="max").reset_index())
    click.echo(f"\nWrote {len(scores):,} scores (method: {method}) to {out}; see also {record}.")
