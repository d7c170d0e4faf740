"""Choose the languages most worth evaluating next."""

from perfpred.cli.next import command
from pipelines.commands import advise
from pipelines.stage import Job, stage


@stage("next")
def main(job: Job) -> None:
    """Run `perfpred next` with the settings of the `next` section."""
    advise(job, command, job.params.next)


if __name__ == "__main__":
    main()
