"""Read a task's scores, in whatever form, and write the long form."""

import click

from perfpred.files import write_csv
from perfpred.scores.writing import long_form
from perfpred.tracking.runs import describe, log_metrics, log_scores
from pipelines.stage import Job, stage


@stage("prepare")
def main(job: Job) -> None:
    """Check the scores, and keep them in the long form."""
    with job.run():
        table = job.table
        describe(table)
        log_scores(table)
        log_metrics({"scores": len(table), "targets": len(table.targets)})
        if job.dvc:
            write_csv(job.folder / "scores.csv", long_form(table))
    click.echo(f"{job.name}: {len(table):,} scores on {len(table.targets):,} targets.")


if __name__ == "__main__":
    main()
