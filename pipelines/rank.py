"""Rank models by their average rank over tasks and languages."""

from dataclasses import replace

import click

from perfpred.files import write_csv
from perfpred.ranking import rank
from perfpred.tracking.rankings import log_ranking
from perfpred.tracking.runs import describe, log_scores
from perfpred.tracking.views import LOWER_IS_BETTER
from pipelines.stage import OUTPUTS, Job, stage, write_metrics


@stage("rank")
def main(job: Job) -> None:
    """Rank the models of a task, by default those in the `rank` section's scores."""
    settings = job.params.rank.model_dump(exclude={"scores", "read"})
    job = replace(job, asked=job.params.rank.scores) if job.is_default else job
    with job.run():
        ranking = rank(job.table, seed=job.params.seed, **settings)
        click.echo(f"{ranking.to_text()}\n{ranking.direction}\n{ranking.verdict}")
        describe(job.table)
        log_scores(job.table)
        log_ranking(ranking)
        if job.dvc:
            write_csv(OUTPUTS / "rank" / "ranking.csv", ranking.overall)
            ranks = ranking.overall.set_index("model")["average_rank"].to_dict()
            write_metrics(OUTPUTS / "rank" / "metrics.json", {LOWER_IS_BETTER: ranks})


if __name__ == "__main__":
    main()
