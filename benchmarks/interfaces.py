"""Time `mlflow run` and `dvc repro` in a fresh clone, beside the same evaluation from the CLI.

The clone is of the last commit. It has no DVC remote, and an empty cache of its own.
"""

import shlex
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.timing import ROOT, Bench, Cost, Row, table_command
from pipelines.params import Params, read_params

CHANGED = "xlmr-pivots"


def clone_of(bench: Bench) -> tuple[Path, Params]:
    clone = bench.folder / "clone"
    if not clone.exists():
        subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    return clone, read_params(clone / "params.yaml")


def in_clone(command: str, bench: Bench) -> Cost:
    clone, _ = clone_of(bench)
    return bench.run(
        command,
        clone,
        PERFPRED_CACHE=str(bench.folder / "cache"),
        MLFLOW_TRACKING_URI=f"sqlite:///{clone}/mlflow.db",
        MLFLOW_DISABLE_TELEMETRY="true",
    )


def evaluate_defaults(bench: Bench) -> Cost:
    """`perfpred evaluate` on the tables of a bare `mlflow run`, with its predictors and folds."""
    _, params = clone_of(bench)
    evaluate = ["perfpred", "evaluate", "--predictor", ",".join(params.evaluate.predictors)]
    costs = [
        in_clone(
            shlex.join([*evaluate, task.scores, "--protocol", ",".join(task.protocols)]), bench
        )
        for task in map(params.tasks.get, params.default)
    ]
    wall, cpu, megabytes = zip(*costs, strict=True)
    return Cost(sum(wall), sum(cpu), max(megabytes))


def after_a_change(bench: Bench) -> Cost:
    clone, params = clone_of(bench)
    scores = clone / params.tasks[CHANGED].scores
    pd.read_csv(scores).iloc[1:].to_csv(scores, index=False)
    return in_clone("dvc repro", bench)


row = partial(Row, baseline="evaluate-defaults")
ROWS = [
    Row("evaluate-defaults", "", evaluate_defaults),
    row("mlflow-run", "`mlflow run . -e evaluate`", partial(in_clone, "mlflow run . -e evaluate")),
    row("dvc-first", "`dvc repro` in a fresh clone", partial(in_clone, "dvc repro")),
    row("dvc-again", "Nothing changed", partial(in_clone, "dvc repro"), after="dvc-first"),
    row("dvc-changed", f"After a change to `{CHANGED}`", after_a_change, after="dvc-first"),
]

if __name__ == "__main__":
    table_command(__doc__, ROWS, {})()
