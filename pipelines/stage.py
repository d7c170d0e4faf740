"""What all stages share: their command line, and the task that they work on."""

import logging
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from perfpred.cli.main import Refusal, show_notes
from perfpred.errors import PerfpredError
from perfpred.features import Profile
from perfpred.predictors import choose_profile
from perfpred.scores import ScoreTable, read_scores
from perfpred.tracking.runs import open_run
from pipelines.params import Params, Task

OUTPUTS = Path("outputs")
DEFAULT = "default"


class Stage(click.Command):
    """A stage's command, which shows notes and refuses bad input as `perfpred` does."""

    def invoke(self, ctx: click.Context) -> Any:
        show_notes()
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        try:
            return super().invoke(ctx)
        except (PerfpredError, OSError) as error:
            raise Refusal(str(error)) from error


task_option = click.option(
    "--task", default=DEFAULT, help="A name in params.yaml or in the catalogue, or a path."
)
model_option = click.option("--model", help="The model's profile, in place of the task's own.")
dvc_option = click.option(
    "--dvc", is_flag=True, help="Read the earlier stages' files in outputs/, and write there."
)


@dataclass(frozen=True)
class Job:
    """A task as one stage sees it. Under DVC, `folder` holds the files of the task's stages."""

    name: str
    task: Task
    folder: Path | None

    @classmethod
    def of(cls, params: Params, name: str, model: str | None = None, dvc: bool = False) -> "Job":
        """The job for a task in `params.yaml`, a table of the catalogue or a path."""
        name = params.default[0] if name == DEFAULT and name not in params.tasks else name
        task = params.tasks.get(name) or Task(scores=name)
        task = task.model_copy(update={"model": model or task.model})
        return cls(name, task, OUTPUTS / name if dvc and name in params.tasks else None)

    def run(self, stage: str) -> AbstractContextManager[str]:
        """The MLflow run of this task in one stage."""
        return open_run(f"{stage} {self.name}", stage=stage, task=self.name)

    def read(self) -> ScoreTable:
        """The scores, from their source."""
        return replace(read_scores(self.task.scores, **self.task.read), name=self.name)

    @cached_property
    def table(self) -> ScoreTable:
        """The scores; under DVC, as `prepare` wrote them."""
        if self.folder:
            return replace(read_scores(self.folder / "scores.csv"), name=self.name)
        return self.read()

    @cached_property
    def profile(self) -> Profile:
        """The model's profile; under DVC, as `features` wrote it."""
        model = self.folder / "features" / "profile" if self.folder else self.task.model
        return choose_profile(self.table, model)
