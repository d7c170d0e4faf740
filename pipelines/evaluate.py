"""Measure predictors on held-out scores."""

from dataclasses import replace

import click

from perfpred.evaluation import Evaluation, evaluate
from perfpred.files import write_csv
from perfpred.predictors import load
from perfpred.report.text import format_evaluation
from perfpred.scores import read_scores
from perfpred.tracking.evaluations import log_evaluation, log_overview
from pipelines.stage import Job, stage, write_metrics


@stage("evaluate")
def main(job: Job) -> None:
    """Evaluate one task, or the default ones under a run that sums them up."""
    names, first = job.params.default, job.params.evaluate.predictors[0]
    if not job.is_default or len(names) == 1:
        _measure(job, report=not job.dvc)
        return
    with job.run(", ".join(names), predictor=first):
        log_overview(dict(_measure(replace(job, asked=name), report=True) for name in names))


def _measure(job: Job, *, report: bool) -> tuple[str, Evaluation]:
    """The task's evaluation, after the id of the run that has it."""
    params, settings = job.params, job.params.evaluate
    with job.run() as run:
        evaluation = evaluate(
            job.table,
            model=job.subject(job.table) or job.profile,
            predictors=settings.predictors,
            protocols=settings.protocols or job.task.protocols,
            test=read_scores(settings.test, **job.task.read) if settings.test else None,
            coverage=settings.coverage,
            seed=params.seed,
            params={name: params.keywords(name) for name in settings.predictors},
        )
        click.echo(f"\n{format_evaluation(evaluation)}\n")
        fitted = job.dvc and params.train.predictor == settings.predictors[0]
        trained = load(job.folder / "predictor") if fitted else None
        log_evaluation(evaluation, trained=trained, report=report)
        if job.dvc:
            _write(job, evaluation)
    return run, evaluation


def _write(job: Job, evaluation: Evaluation) -> None:
    errors = {
        predictor: {
            name: value
            for name, value in evaluation.metrics(predictor).items()
            if name.endswith(("_mae", "_coverage")) and "baseline" not in name
        }
        for predictor in evaluation.signature["predictors"]
    }
    write_metrics(job.folder / "metrics.json", errors)
    write_csv(job.folder / "predictions.csv", evaluation.predictions)
    by_language = evaluation.by_language
    plotted = by_language["predictor"].eq(job.params.evaluate.predictors[0])
    plotted &= by_language["protocol"].eq(by_language["protocol"].iloc[-1])
    write_csv(job.folder / "errors.csv", by_language[plotted])


if __name__ == "__main__":
    main()
