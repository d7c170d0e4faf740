"""Print results as readable tables or as JSON."""

import json
from typing import Any

import click
lazy import pandas as pd

from perfpred.report.text import format_table

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_table(frame: pd.DataFrame, *, digits: int = 4) -> None:
    """Print a frame without its index, with blanks for missing values."""
    click.echo(format_table(frame, digits=digits))


def print_json(value: Any) -> None:
    """Print strict JSON; a frame in it becomes a list of records, with null for missing values."""
    click.echo(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False, default=_plain))


def _plain(value: Any) -> Any:
    if hasattr(value, "columns"):
        return json.loads(value.to_json(orient="records"))
    return value.tolist()
