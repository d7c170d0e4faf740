"""Find the predictor that `predict`, `plan` and `next` put their questions to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from perfpred.files import write_json
from perfpred.outputs import ADVICE
from perfpred.planning import Result
from perfpred.predictors import TrainedPredictor, load
from perfpred.report.text import format_advice
from perfpred.tracking.models import load_logged
from perfpred.tracking.runs import artifact, describe, log_metrics, log_params
from pipelines.params import Advise
from pipelines.stage import Job


@contextmanager
def predictor_run(job: Job, source: str | None) -> Iterator[TrainedPredictor]:
    """Open the stage's run, and yield the predictor.

    `source` is a saved predictor's folder or an MLflow model URI. Without it, one is trained.
    """
    saved = None
    if source:
        saved = load_logged(source) if source.startswith(("models:/", "runs:/")) else load(source)
    with job.run(saved.table.name if saved else None):
        trained = saved or job.train()
        describe(trained.table, trained.profile, predictor=trained.predictor.name)
        yield trained


def advise(job: Job, ask: Callable[..., Result], settings: Advise) -> None:
    """Call `ask` with the stage's predictor and settings; print, log and write its advice."""
    if settings.out:
        ADVICE.check(settings.out, settings.trained, job.task.scores)
    with predictor_run(job, settings.trained) as trained:
        log_params(settings.model_dump(exclude_unset=True))
        options = settings.model_dump(exclude={"trained", "out"})
        advice = ask(trained, **options | {"model": settings.model or job.subject(trained.table)})
        fields = advice.to_dict()
        log_metrics({name: n for name, n in fields.items() if isinstance(n, int | float)})
        with artifact(f"{job.stage}.json") as path:
            write_json(path, fields)
        if settings.out:
            with ADVICE.write(settings.out) as scratch:
                write_json(scratch, fields)
    click.echo(format_advice(advice))
