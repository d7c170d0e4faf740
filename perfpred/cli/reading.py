"""The options of every command that reads scores."""

import functools
from collections.abc import Callable
from typing import Any

import click


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[list[str]]:
    pairs = [[side.strip() for side in text.split("=", 1)] for text in given]
    if any(len(pair) != 2 or not all(pair) for pair in pairs):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return pairs


def _mapping(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    return dict(_pairs(context, option, given))


def _columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = _pairs(context, option, given)
    return {role: [name for other, name in pairs if other == role] for role, _ in pairs}


_OPTIONS = {
    "columns": click.option(
        "--column",
        "columns",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_columns,
        help="The column for a role: target, score, pivot, mix, model, task, seed, ignore, ...",
    ),
    "rows": click.option(
        "--rows",
        type=click.Choice(["pivots", "targets", "models"]),
        help="What the rows of a wide table are.",
    ),
    "languages": click.option(
        "--language",
        "languages",
        metavar="SPELLING=CODE",
        multiple=True,
        callback=_mapping,
        help="What a spelling means, as in jp=ja.",
    ),
    "scale": click.option("--scale", type=float, help="100 for percentages, 1 for fractions."),
    "range": click.option(
        "--range", metavar="LOW,HIGH", help="The possible scores, such as 1,5 or -1,1."
    ),
    "metric": click.option("--metric", help="The metric to read, or the name of the only one."),
    "higher_is_better": click.option(
        "--higher-is-better/--lower-is-better",
        default=None,
        help="For a metric whose name does not tell.",
    ),
    "bounded": click.option(
        "--bounded/--unbounded", default=None, help="Whether the metric has an upper limit."
    ),
    "chance": click.option(
        "--chance", type=float, help="The score of guessing, such as 0.25; 0 if there is none."
    ),
    "task_names": click.option(
        "--task-name",
        "task_names",
        metavar="NAME=TASK:LANGUAGE",
        multiple=True,
        callback=_mapping,
        help="The task and language of a harness's task; * in NAME matches anything.",
    ),
    "model_names": click.option(
        "--model-name",
        "model_names",
        metavar="OLD=NEW",
        multiple=True,
        callback=_mapping,
        help="Rename a model, to join it with another or part it from one.",
    ),
    "only_model": click.option("--only-model", multiple=True, help="Read only this model."),
    "only_task": click.option("--only-task", multiple=True, help="Read only this task."),
    "only_table": click.option(
        "--only-table", metavar="TITLE", multiple=True, help="Read only this table or sheet."
    ),
}


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass those given as `reading`: keyword arguments of `read_scores`."""

    @functools.wraps(command)
    def gathered(*args: Any, **kwargs: Any) -> Any:
        options = {name: kwargs.pop(name) for name in _OPTIONS}
        reading = {name: value for name, value in options.items() if value not in (None, (), {})}
        return command(*args, reading=reading, **kwargs)

    decorated: Callable[..., Any] = gathered
    for option in reversed(_OPTIONS.values()):
        decorated = option(decorated)
    return decorated
