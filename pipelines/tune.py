"""Search for better settings than the paper's, and measure the gain on held-out scores."""

from dataclasses import replace

import click
import pandas as pd

from perfpred.evaluation.tuning import Tuning, tune
from perfpred.files import write_csv, write_json
from perfpred.report.text import format_tuning
from perfpred.scores import ScoreTable
from perfpred.tracking.runs import describe
from perfpred.tracking.studies import log_trial, log_tuning
from pipelines.stage import Job, stage, write_metrics


@stage("tune")
def main(job: Job) -> None:
    """Run or resume the task's study; a table that holds several tasks gets one for each."""
    table = job.table.with_languages()
    tasks = table.frame["task"]
    if tasks.nunique() == 1:
        tunings = {"tuning": _study(job, table)}
    else:
        with job.run():
            parts = {task: table.take((tasks == task).to_numpy()) for task in tasks.unique()}
            tunings = {
                task: _study(job, replace(part, name=f"{job.name}: {task}"))
                for task, part in parts.items()
            }
    if job.dvc:
        trials = pd.concat({name: t.history for name, t in tunings.items()}, names=["study"])
        # Timings would change the file, and so rerun the later stages, on every run.
        trials = trials.drop(columns=["seconds", "resumed"]).reset_index("study")
        write_csv(job.folder / "trials.csv", trials)
        write_json(job.folder / "settings.json", {n: dict(t.params) for n, t in tunings.items()})
        write_metrics(
            job.folder / "tuning.json", {name: t.metrics() for name, t in tunings.items()}
        )


def _study(job: Job, table: ScoreTable) -> Tuning:
    with job.run(table.name):
        describe(table, job.profile)
        search, seed = job.params.keywords("tuned"), job.params.seed
        tuning = tune(table, model=job.profile, search=search, seed=seed, on_trial=log_trial)
        click.echo(format_tuning(tuning))
        log_tuning(tuning)
    return tuning


if __name__ == "__main__":
    main()
