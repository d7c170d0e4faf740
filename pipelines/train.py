"""Fit a predictor to all of a task's scores."""

import click

from perfpred.outputs import PREDICTOR
from perfpred.tracking.models import log_predictor
from pipelines.stage import Job, stage


@stage("train")
def main(job: Job) -> None:
    """Train a predictor, and log it as an MLflow model."""
    settings = job.params.train
    if out := job.folder / "predictor" if job.dvc else settings.out:
        PREDICTOR.check(out)
    with job.run():
        trained = job.train()
        if out:
            trained.save(out)
        uri = log_predictor(trained, register=settings.register_as)
    click.echo(f"{job.name}: logged {settings.predictor} as {uri}.")


if __name__ == "__main__":
    main()
