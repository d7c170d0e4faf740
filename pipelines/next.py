"""Choose what is most worth evaluating next."""

from perfpred.planning import choose_next
from pipelines.asking import advise
from pipelines.stage import Job, stage


@stage("next")
def main(job: Job) -> None:
    """Choose with the settings of the `next` section."""
    advise(job, choose_next, job.params.next)


if __name__ == "__main__":
    main()
