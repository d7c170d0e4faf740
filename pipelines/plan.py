"""Say which data to buy for a budget."""

from perfpred.planning import plan
from pipelines.asking import advise
from pipelines.stage import Job, stage


@stage("plan")
def main(job: Job) -> None:
    """Plan with the settings of the `plan` section."""
    advise(job, plan, job.params.plan)


if __name__ == "__main__":
    main()
