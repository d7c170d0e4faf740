"""Measure predictors on held-out scores."""

import click
import pandas as pd

from perfpred.cli.evaluate import print_evaluation
from perfpred.evaluation import evaluate
from perfpred.files import write_csv, write_json
from perfpred.predictors import load
from perfpred.tracking.evaluations import log_evaluation
from perfpred.tracking.runs import log_metrics, log_params, open_run
from pipelines.params import Params, read_params
from pipelines.stage import DEFAULT, Job, Stage, dvc_option, model_option, task_option


@click.command(cls=Stage)
@task_option
@model_option
@click.option("--predictors", metavar="auto,paper", help="In place of those in params.yaml.")
@click.option("--protocols", metavar="e1:5,e2", help="In place of the task's own.")
@click.option("--test", help="An official split to predict too.")
@dvc_option
def main(task: str, model: str | None, dvc: bool, **options: str | None) -> None:
    """Evaluate one task, or the default ones under a run that has the means of their metrics."""
    params = read_params()
    names = params.default if task == DEFAULT and task not in params.tasks else [task]
    jobs = [Job.of(params, name, model, dvc) for name in names]
    if len(jobs) == 1:
        measure(jobs[0], params, **options)
        return
    first = (options["predictors"] or params.evaluate.predictors[0]).split(",")[0]
    with open_run(f"evaluate {', '.join(names)}", stage="evaluate", predictor=first):
        metrics = pd.DataFrame([measure(job, params, **options) for job in jobs])
        log_params({"tasks": names})
        log_metrics(metrics.mean(skipna=False).to_dict())


def measure(job: Job, params: Params, **options: str | None) -> dict[str, float]:
    """Evaluate, log and print; return the first predictor's metrics."""
    with job.run("evaluate"):
        evaluation = evaluate(
            job.table,
            model=job.profile,
            predictors=options["predictors"] or params.evaluate.predictors,
            protocols=options["protocols"] or job.task.protocols,
            test=options["test"],
            coverage=params.evaluate.coverage,
            seed=params.seed,
        )
        click.echo()
        print_evaluation(evaluation)
        click.echo()
        log_evaluation(evaluation)
    return evaluation.metrics(next(iter(evaluation.signature["predictors"])))


if __name__ == "__main__":
    main()
