"""Write one page on what is measured, what is predicted, and how far to trust it."""

import click

from perfpred.outputs import REPORT
from perfpred.report import write_report
from perfpred.tracking.runs import artifact, describe, log_params
from pipelines.stage import Job, stage


@stage("report")
def main(job: Job) -> None:
    """Log the task's report as `report.html`."""
    settings = job.params.report
    options = {**settings.model_dump(exclude={"out"}), "seed": job.params.seed}
    if settings.out:
        REPORT.check(settings.out, job.task.scores)
    with job.run(), artifact("report.html") as page:
        describe(job.table, job.profile, predictor=settings.predictor)
        log_params(options)
        write_report(job.table, page, model=job.subject(job.table) or job.profile, **options)
        if settings.out:
            with REPORT.write(settings.out) as scratch:
                scratch.write_bytes(page.read_bytes())
    click.echo(f"{job.name}: logged report.html with the run.")


if __name__ == "__main__":
    main()
