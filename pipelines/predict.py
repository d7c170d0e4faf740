"""Predict scores, with intervals."""

import click

from perfpred.files import write_csv
from perfpred.outputs import PREDICTIONS
from perfpred.report.text import format_predictions, format_threshold
from perfpred.tracking.runs import log_frame, log_metrics, log_params
from pipelines.asking import predictor_run
from pipelines.stage import Job, stage

SHOWN = 50


@stage("predict")
def main(job: Job) -> None:
    """Predict the rows of a `queries` file, or else the `targets`."""
    asked = job.params.predict
    if asked.out:
        PREDICTIONS.check(asked.out, asked.queries, asked.trained, job.task.scores)
    with predictor_run(job, asked.trained) as trained:
        options = asked.model_dump(include={"coverage", "threshold"})
        options["model"] = job.subject(trained.table)
        if asked.queries:
            answers = trained.predict_queries(asked.queries, **options)
        else:
            answers = trained.predict(asked.targets, mix=asked.mix, **options)
        log_params(asked.model_dump(exclude={"targets", "mix"} if asked.queries else None))
        log_metrics({"predictions": len(answers)})
        log_frame(answers, "predictions.csv")
        if asked.out:
            with PREDICTIONS.write(asked.out) as scratch:
                write_csv(scratch, answers)
    click.echo(format_predictions(answers.head(SHOWN)))
    if asked.threshold is not None:
        click.echo(format_threshold(asked.threshold, trained.table))
    if len(answers) > SHOWN:
        click.echo(f"All {len(answers):,} rows are in the run's predictions.csv.")


if __name__ == "__main__":
    main()
