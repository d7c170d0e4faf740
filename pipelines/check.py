"""Check `params.yaml` for what DVC needs of it, before any other stage runs."""

from pathlib import Path

from perfpred.errors import InputError
from perfpred.features import builtin_name
from perfpred.files import write_text
from pipelines.stage import OUTPUTS, Job, stage

PROFILES = Path("data/profiles")


@stage("check")
def main(job: Job) -> None:
    """Refuse settings that `dvc repro` could not follow."""
    if job.params.evaluate.test:
        raise InputError(
            "params.yaml: evaluate.test: DVC would neither notice changes to this file nor know "
            "its task. Give it to `mlflow run` with -P test=FILE."
        )
    for name, task in job.params.tasks.items():
        if not Path(task.scores).exists():
            raise InputError(
                f"params.yaml: tasks.{name}.scores: {task.scores} is no file or folder. DVC "
                "follows files, so fetch it with `dvc pull`, or write a table of the catalogue "
                "to one with `perfpred check NAME --out data/FILE.csv`."
            )
        own = task.model and not builtin_name(task.model) and Path(task.model).exists()
        if own and not Path(str(task.model)).resolve().is_relative_to(PROFILES.resolve()):
            raise InputError(
                f"params.yaml: tasks.{name}.model: Move {task.model} into {PROFILES}, "
                "where DVC notices its changes."
            )
    # The same text every time, so that checking again makes no other stage stale.
    write_text(OUTPUTS / "checked", "params.yaml is in order.\n")


if __name__ == "__main__":
    main()
