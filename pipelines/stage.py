"""What all stages share: their command line, and the task that they work on."""

import logging
import math
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from perfpred.features import Profile
from perfpred.files import write_json
from perfpred.parallel import cluster
from perfpred.predictors import TrainedPredictor, choose_profile, train
from perfpred.predictors.models import singled_out
from perfpred.report.console import refusals, show_notes
from perfpred.scores import ScoreTable, read_scores
from pipelines.params import Params, Task, read_params
lazy from perfpred.tracking.runs import COMMIT, open_run

OUTPUTS = Path("outputs")
DEFAULT = "default"


@dataclass(frozen=True)
class Job:
    """One stage's work on one task: a name in `params.yaml` or in the catalogue, or a path."""

    stage: str
    params: Params
    asked: str
    model: str | None
    dvc: bool

    @property
    def is_default(self) -> bool:
        """Whether no task was named."""
        return self.asked == DEFAULT and DEFAULT not in self.params.tasks

    @property
    def name(self) -> str:
        """The task's name in runs and in print."""
        return self.params.default[0] if self.is_default else self.asked

    @property
    def task(self) -> Task:
        """Its entry in `params.yaml`, or one made for it."""
        read = self.params.rank.read if self.stage == "rank" else {}
        return self.params.tasks.get(self.name) or Task(scores=self.name, read=read)

    @property
    def folder(self) -> Path:
        """Where DVC keeps the task's files."""
        return OUTPUTS / "tasks" / self.name

    @cached_property
    def table(self) -> ScoreTable:
        """The scores; under DVC, as `prepare` wrote them."""
        if self.dvc and self.stage not in ("prepare", "rank"):
            table = read_scores(self.folder / "scores.csv")
        else:
            table = read_scores(self.task.scores, **self.task.read)
        return replace(table, name=self.name)

    @cached_property
    def profile(self) -> Profile:
        """The model's profile; under DVC, as `features` wrote it."""
        if self.dvc and self.stage != "features":
            return Profile.load(self.folder / "profile")
        return choose_profile(self.table, self.model or self.task.model)

    def subject(self, table: ScoreTable) -> str | None:
        """The model that was named, if the table has others too."""
        named = self.model or self.task.model
        return named if singled_out(table, named) else None

    def train(self) -> TrainedPredictor:
        """The predictor of the `train` section, fitted to all the scores."""
        name = self.params.train.predictor
        seed, keywords = self.params.seed, self.params.keywords(name)
        return train(self.table, predictor=name, model=self.profile, seed=seed, params=keywords)

    def run(self, name: str | None = None, **tags: str) -> AbstractContextManager[str]:
        """The stage's MLflow run."""
        name = name or self.name
        return open_run(f"{self.stage} {name}", stage=self.stage, task=name, **_commit(), **tags)


def _commit() -> dict[str, str]:
    """The tag of the project's commit. MLflow's own comes from GitPython, which needs Git 2.42."""
    if not shutil.which("git"):
        return {}
    head = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True)
    return {} if head.returncode else {COMMIT: head.stdout.strip()}


def stage(name: str) -> Callable[[Callable[[Job], Any]], click.Command]:
    """Make a stage's command, which shows notes and refuses bad input as `perfpred` does."""

    def decorate(work: Callable[[Job], Any]) -> click.Command:
        @click.command(name, help=work.__doc__, context_settings={"ignore_unknown_options": True})
        @click.option("--task", default=DEFAULT, help="A task, a catalogue name or a path.")
        @click.option("--model", help="The model, in place of the task's own.")
        @click.option("--dvc", is_flag=True, help=f"Read and write the files in {OUTPUTS}/.")
        @click.argument("settings", nargs=-1, metavar="[--SETTING VALUE]...")
        def command(task: str, model: str | None, dvc: bool, settings: tuple[str, ...]) -> None:
            show_notes()
            os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
            os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
            logging.getLogger("mlflow").setLevel(os.environ["MLFLOW_LOGGING_LEVEL"])
            if dvc:
                task = os.environ.get("DVC_STAGE", "").partition(f"{name}@")[2] or task
            with refusals():
                params = read_params(stage=name, changes=_pairs(settings))
                with cluster(os.environ.get("PERFPRED_SCHEDULER") or params.machines.scheduler):
                    work(Job(name, params, task, model, dvc))

        return command

    return decorate


def write_metrics(path: Path, groups: Mapping[str, Mapping[str, float]]) -> None:
    """Write DVC metrics, rounded so that the last digits of another machine change nothing."""
    write_json(
        path,
        {
            group: {name: round(value, 5) for name, value in found.items() if math.isfinite(value)}
            for group, found in groups.items()
        },
    )


def _pairs(words: tuple[str, ...]) -> dict[str, str]:
    """What `mlflow run` makes of `-P name=value`: `--name value`."""
    names, values = words[::2], words[1::2]
    if len(names) != len(values) or not all(name.startswith("--") for name in names):
        raise click.UsageError("Give each setting as --NAME VALUE.")
    return {name[2:].replace("-", "_"): value for name, value in zip(names, values, strict=True)}
