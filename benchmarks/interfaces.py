"""Time `mlflow run` and `dvc repro` in a fresh clone, beside the same evaluation from the CLI.

    python -m benchmarks.interfaces

The clone is of the last commit. It has no DVC remote, and an empty cache of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from pipelines.params import read_params

ROOT = Path(__file__).parents[1]
CHANGED = "xlmr-pivots"


def seconds(clone: Path, *command: str) -> float:
    """The wall time of a command in the clone."""
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PERFPRED_CACHE": str(clone.parent / "cache"),
        "MLFLOW_TRACKING_URI": f"sqlite:///{clone}/mlflow.db",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }
    start = time.perf_counter()
    subprocess.run(command, cwd=clone, env=env, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(clone: Path) -> dict[str, float]:
    """Each interface's time; the first is the baseline."""
    params = read_params(clone / "params.yaml")
    evaluate = ["perfpred", "evaluate", "--predictor", ",".join(params.evaluate.predictors)]
    baseline = sum(
        seconds(clone, *evaluate, task.scores, "--protocol", ",".join(task.protocols))
        for task in map(params.tasks.get, params.default)
    )
    times = {
        "perfpred evaluate, same tables and folds": baseline,
        "mlflow run . -e evaluate": seconds(clone, "mlflow", "run", ".", "-e", "evaluate"),
        "dvc repro, first": seconds(clone, "dvc", "repro"),
        "dvc repro, nothing changed": seconds(clone, "dvc", "repro"),
    }
    scores = clone / params.tasks[CHANGED].scores
    pd.read_csv(scores).iloc[1:].to_csv(scores, index=False)
    return times | {f"dvc repro, {CHANGED} changed": seconds(clone, "dvc", "repro")}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
        times = measure(clone)
    baseline = next(iter(times.values()))
    rows = [(name, taken, taken / baseline) for name, taken in times.items()]
    print(tabulate(rows, ["command", "seconds", "times the first row"], "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
