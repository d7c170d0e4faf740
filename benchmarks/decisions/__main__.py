"""Test the advice of `plan` and `next` against measured outcomes; by default, every part."""

import importlib

import click

from perfpred.cli.output import print_table

PARTS = ["mixes", "pivots", "trained", "languages"]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts):
    for name in parts or PARTS:
        part = importlib.import_module(f"benchmarks.decisions.{name}")
        print(f"\n{part.__doc__}")
        for frame in part.measure():
            print_table(frame, digits=2)
            print()


if __name__ == "__main__":
    main()
