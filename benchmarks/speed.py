"""Time whole processes, with their peak memory: `python -m benchmarks.speed [PART...]`.

The parts are `folds`, `commands` and `scale`. Each row stands beside a baseline from the same run.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred import read_scores

PERFPRED = [str(Path(sys.executable).with_name("perfpred"))]
RECIPE = [sys.executable, "-m", "benchmarks.recipe"]
SAMPLE, XPOS_CELLS = 40, 6825

# A child starts with its parent's peak memory, so a small process stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = np.nan


def run(*command: object) -> Cost:
    done = subprocess.run([sys.executable, "-c", METER, *map(str, command)], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return Cost(*map(float, done.stdout.split()))


def show(work: str, cost: Cost, baseline: Cost, name: str) -> None:
    ratio = cost.seconds / baseline.seconds
    times = f"{1 / ratio:.1f}x faster" if ratio < 1 else f"{ratio:.1f}x"
    beside = f"{name}, {baseline.seconds:.1f} s"
    print(
        f"| {work} | {cost.seconds:.2f} | {cost.megabytes:.0f} | {beside} | {times} |", flush=True
    )


def folds(_: Path) -> None:
    """Cross-validation, against the plain recipe."""
    for table in ("sumeval/udpos-xlmr", "sumeval/wikiann-xlmr"):
        baseline = run(*RECIPE, table, "e2")
        for name in ("paper", "auto"):
            cost = run(*PERFPRED, "evaluate", table, "--predictor", name, "--protocol", "e2")
            show(f"`{name}`, `e2` on {table}", cost, baseline, "plain recipe")
    one, more = (run(*RECIPE, "xpos", "e1:all", count).seconds for count in (1, 1 + SAMPLE))
    baseline = Cost(one + (more - one) / SAMPLE * XPOS_CELLS)
    cost = run(*PERFPRED, "evaluate", "xpos", "--predictor", "auto", "--protocol", "e1:all")
    show("`auto`, `e1:all` on xpos", cost, baseline, f"plain recipe, from {SAMPLE} fits")


def commands(scratch: Path) -> None:
    """Each command on a small and a large input, against starting Python with pandas."""
    baseline = run(sys.executable, "-c", "import pandas")
    tiny = scratch / "tiny.csv"
    tiny.write_text("pivot,en,de\nen,90,80\nde,82,88\n")
    targets = ",".join(read_scores("sib200/xlmr-pivots").targets[:200])
    mixes, mix = scratch / "mixes", "en:400,hi:300,sw:200"
    queries = simulated(
        scratch / "queries.csv", 11_250, pivots=read_scores("sib200/xlmr-mixes").pivots
    )
    pd.read_csv(queries).drop(columns="score").to_csv(queries, index=False)
    work: dict[str, list[object]] = {"`--help`": ["--help"], "`datasets`": ["datasets"]}
    for size, table in {"2 languages": tiny, "1,507 languages": "emma/taxi1500"}.items():
        saved = scratch / size
        work |= {
            f"`check`, {size}": ["check", table],
            f"`evaluate`, {size}": ["evaluate", table],
            f"`train`, {size}": ["train", table, "--out", saved],
            f"`predict`, {size}": ["predict", saved, "--targets", "sw,yo,got"],
            f"`report`, {size}": ["report", table, "--out", scratch / "report.html"],
        }
    work |= {
        "`rank`, 1,507 languages": ["rank", "emma/taxi1500"],
        "`train`, 300 mixes of 40 pivots": ["train", "sib200/xlmr-mixes", "--out", mixes],
        "`predict`, 200 targets": ["predict", mixes, "--targets", targets, "--mix", mix],
        "`predict`, a million queries": [
            "predict",
            mixes,
            "--queries",
            queries,
            "--out",
            scratch / "p.csv",
        ],
        "`plan`, 40 pivots": [
            "plan",
            mixes,
            "--targets",
            "sw,yo,te",
            "--budget",
            2000,
            "--mix",
            mix,
        ],
        "`next`, 200 targets": ["next", mixes, "--targets", targets, "-k", 5],
    }
    for name, arguments in work.items():
        show(name, run(*PERFPRED, *arguments), baseline, "import pandas")


def scale(scratch: Path) -> None:
    """Training on the size of the paper's largest table, and on ten times that."""
    pivots = read_scores("sib200/xlmr-pivots").targets[::2][:89]
    tables = [simulated(scratch / f"{runs}.csv", runs, pivots=pivots) for runs in (1_700, 17_000)]
    small, large = (
        run(*PERFPRED, "train", table, "--out", table.with_suffix("")) for table in tables
    )
    show("`train`, 151,300 simulated scores", small, small, "itself")
    show("`train`, 1,513,000 simulated scores", large, small, "a tenth of them")


def simulated(path: Path, runs: int, *, pivots: list[str]) -> Path:
    """Made-up scores of random mixes on 89 targets, good only for timing."""
    rng = np.random.default_rng(0)
    targets = read_scores("sib200/xlmr-pivots").targets[::2][:89]
    sizes = rng.choice([0, 100, 300, 700], (runs, len(pivots)), p=[0.85, 0.05, 0.05, 0.05])
    sizes[np.arange(runs), rng.integers(len(pivots), size=runs)] = rng.integers(50, 700, runs)
    mixes = [",".join(f"{p}:{n}" for p, n in zip(pivots, row, strict=True) if n) for row in sizes]
    gains = np.log1p(sizes @ rng.random((len(pivots), len(targets))) ** 8) / 40
    scores = rng.uniform(0.3, 0.7, len(targets)) + gains + rng.normal(0, 0.005, gains.shape)
    cells = pd.MultiIndex.from_product([mixes, targets], names=["mix", "target"])
    pd.Series(scores.ravel().round(4), cells, name="score").to_csv(path)
    return path


if __name__ == "__main__":
    parts = {part.__name__: part for part in (folds, commands, scale)}
    print("| Work | Seconds | MB | Baseline | Ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(folder))
