"""The `perfpred` command.

Each subcommand is the `command` of the module with its name. Those modules import the library
lazily, which keeps `--help` instant.
"""

import importlib
import io
import sys
from typing import Any

import click

from perfpred.report.console import refusals, show_notes
from perfpred.startup import collect_garbage_rarely
from perfpred.version import __version__
lazy from perfpred.parallel import cluster

COMMANDS = [
    "datasets",
    "check",
    "evaluate",
    "tune",
    "train",
    "predict",
    "plan",
    "next",
    "rank",
    "report",
    "profile",
    "collect",
]


class Commands(click.Group):
    """Loads subcommands on demand, and turns failures that a user can remedy into refusals."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"perfpred.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        with refusals():
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="perfpred")
@click.option("-q", "--quiet", is_flag=True, help="Show no notes or progress.")
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    envvar="PERFPRED_SCHEDULER",
    show_envvar=True,
    help="A Dask scheduler to run folds on.",
)
@click.pass_context
def main(context: click.Context, quiet: bool, scheduler: str | None) -> None:
    """Predict how a multilingual model scores where it was never tested."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe cannot hold most names.
        sys.stdout.reconfigure(encoding="utf-8")
    collect_garbage_rarely()
    show_notes(quiet=quiet)
    if scheduler:
        context.with_resource(cluster(scheduler))
