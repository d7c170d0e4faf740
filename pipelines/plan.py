"""Say which data to buy for a budget."""

from perfpred.cli.plan import command
from pipelines.commands import advise
from pipelines.stage import Job, stage


@stage("plan")
def main(job: Job) -> None:
    """Run `perfpred plan` with the settings of the `plan` section."""
    advise(job, command, job.params.plan)


if __name__ == "__main__":
    main()
