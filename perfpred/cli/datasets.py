"""`perfpred datasets`"""

import click

from perfpred.cli.output import json_option, print_json, print_table
lazy from perfpred.scores import datasets


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the named score tables. Any of them can stand for SCORES."""
    listing = datasets()
    if as_json:
        print_json({"datasets": listing})
        return
    print_table(listing.drop(columns="citation"))
    click.echo("\nPlease cite the sources that you use:")
    for source, citation in listing[["source", "citation"]].drop_duplicates().to_numpy():
        click.echo(f"  {source}: {citation}")
