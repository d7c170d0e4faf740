"""Find the predictor that `predict`, `plan` and `next` put their questions to."""

from collections.abc import Iterator
from contextlib import contextmanager

from perfpred.predictors import TrainedPredictor, load
from perfpred.tracking.models import load_logged
from perfpred.tracking.runs import describe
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
