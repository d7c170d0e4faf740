"""Run `perfpred plan` or `next` as a stage, so that both have the same options and print alike."""

import json
import tempfile
from collections.abc import Mapping
from typing import Any

import click

from perfpred.errors import unknown
from perfpred.tracking.runs import artifact, log_metrics, log_params
from pipelines.asking import predictor_run
from pipelines.stage import Job


def advise(job: Job, command: click.Command, settings: Mapping[str, Any]) -> None:
    """Run the command on the stage's predictor, and log its advice as JSON and as metrics."""
    given = {name: value for name, value in settings.items() if name != "trained"}
    options = _options(command, given)
    with (
        predictor_run(job, settings.get("trained")) as trained,
        tempfile.TemporaryDirectory() as folder,
        artifact(f"{job.stage}.json") as out,
    ):
        log_params(settings)
        trained.save(folder)
        arguments = [folder, "--out", str(out)]
        command.main(arguments, command.name, default_map=options, standalone_mode=False)
        advice = json.loads(out.read_bytes())
        log_metrics({name: n for name, n in advice.items() if isinstance(n, int | float)})


def _options(command: click.Command, settings: Mapping[str, Any]) -> dict[str, object]:
    """The settings as the command's options, in the form in which they are typed."""
    known = {option.name: option for option in command.params if isinstance(option, click.Option)}
    del known["out"]
    for name in settings.keys() - known.keys():
        raise unknown(f"setting of {command.name}", name, map(str, known))
    typed = {name: _typed(value) for name, value in settings.items()}
    return {name: [text] if known[name].multiple else text for name, text in typed.items()}


def _typed(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{language}:{amount}" for language, amount in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
