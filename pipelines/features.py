"""Fix the profile that later stages use, and list its features for the task's languages."""

import click
import pandas as pd

from perfpred.features import Profile, language_facts
from perfpred.files import write_csv
from perfpred.scores import ScoreTable
from perfpred.tracking.runs import describe, log_frame
from pipelines.stage import Job, stage


@stage("features")
def main(job: Job) -> None:
    """Write the features of each language, and of each pivot with each target."""
    with job.run():
        table, profile = job.table.with_languages(), job.profile
        describe(table, profile)
        frames = {"languages.csv": _languages(table, profile), "pairs.csv": _pairs(table, profile)}
        for name, frame in frames.items():
            log_frame(frame, name)
            if job.dvc:
                write_csv(job.folder / name, frame)
        if job.dvc:
            profile.save(job.folder / "profile")
    click.echo(f"{job.name}: features of {len(table.labels):,} languages, profile {profile.name}.")


def _languages(table: ScoreTable, profile: Profile) -> pd.DataFrame:
    keys = sorted({*table.targets, *table.pivots})
    return profile.describe(keys).join(language_facts(keys)).reset_index(names="language")


def _pairs(table: ScoreTable, profile: Profile) -> pd.DataFrame:
    axes = [table.pivots, table.targets]
    pairs = pd.MultiIndex.from_product(axes, names=["pivot", "target"]).to_frame(index=False)
    measures = {"overlap": profile.overlap, "distance": profile.distance}
    return pairs.assign(**{name: measure(*axes).ravel() for name, measure in measures.items()})


if __name__ == "__main__":
    main()
