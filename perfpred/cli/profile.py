"""`perfpred profile`: build a model's profile."""

from pathlib import Path
from typing import Any

import click
lazy import pandas as pd

from perfpred.cli.output import json_option, print_json, print_table
lazy from perfpred.collect.profiles import build_profile
lazy from perfpred.outputs import PROFILE


@click.command()
@click.option("--out", required=True, type=Path, help="The folder to write; give it to --model.")
@click.option("--sizes", metavar="FILE", help="A table of languages and their pre-training data.")
@click.option("--tokenizer", help="A hub name or a folder. Default: the encoder's.")
@click.option("--encoder", help="A hub name or a folder, to measure alignment. Needs torch.")
@click.option("--layer", type=int, help="The encoder's layer. Default: two thirds up.")
@click.option("--text", metavar="FOLDER", help="LANGUAGE.txt files to read. Default: SIB-200.")
@click.option("--parallel", is_flag=True, help="The files of --text match line by line.")
@click.option("--languages", default="", help="Read SIB-200 in these only, such as sw,yo.")
@click.option("--name", help="The profile's name. Default: the folder's.")
@json_option
def command(out: Path, languages: str, name: str | None, as_json: bool, **parts: Any) -> None:
    """Build a profile for your own model.

    Give any of its pre-training sizes, tokenizer and encoder; the generic profile stands in for
    the rest. Prints how many languages each feature covers.
    """
    PROFILE.check(out)
    listed = [language.strip() for language in languages.split(",") if language.strip()]
    profile = build_profile(name or out.resolve().name, languages=listed or None, **parts)
    profile.save(out)
    covered = {feature: len(m.languages) for feature, m in profile.measures.items() if m.languages}
    if as_json:
        about = {"name": profile.name, "hash": profile.hash, "sources": profile.sources}
        print_json(about | {"languages": covered})
    else:
        print_table(pd.DataFrame(covered.items(), columns=["feature", "languages"]))
