"""Time every command but `collect`, which `benchmarks.collect` times, for docs/speed.md.

ROW is a row's name, or a pattern such as 'predict-*'. With none, all run but the long ones.
"""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import interfaces
from benchmarks.timing import ROOT, Bench, Cost, Row, table_command
from perfpred import read_scores

RECIPE = "python -m benchmarks.recipe"
SAMPLE, XPOS_CELLS = 20, 6825
ONE_ROW = "en,de,fr,es,pt,ru,ja,zh\n81.9,81.4,80.4,80.4,79.9,79.9,81.9,78.9\n"
"""The README's example."""

TAXI, MIXES = "emma/taxi1500", "sib200/xlmr-mixes"
LAUNCH = "--targets sv,hi,sw,yo,bo --threshold 70"
MIX = "--mix en:400,hi:300,sw:200"
LACKING = "--model model0 --task task0 --targets sw,yo,te"
XLMR = "FacebookAI/xlm-roberta-base"


@cache
def languages() -> list[str]:
    return read_scores("sib200/xlmr-pivots").targets


def simulate_mixes(path: Path, *, runs: int, pivots: list[str]) -> None:
    """Made-up scores of random mixes on 89 targets, good only for timing."""
    rng, targets = np.random.default_rng(0), languages()[::2][:89]
    sizes = rng.choice([0, 100, 300, 700], (runs, len(pivots)), p=[0.85, 0.05, 0.05, 0.05])
    sizes[np.arange(runs), rng.integers(len(pivots), size=runs)] = rng.integers(50, 700, runs)
    mixes = [",".join(f"{p}:{n}" for p, n in zip(pivots, row, strict=True) if n) for row in sizes]
    gains = np.log1p(sizes @ rng.random((len(pivots), len(targets))) ** 8) / 40
    scores = rng.uniform(0.3, 0.7, len(targets)) + gains + rng.normal(0, 0.005, gains.shape)
    cells = pd.MultiIndex.from_product([mixes, targets], names=["mix", "target"])
    pd.Series(scores.ravel().round(4), cells, name="score").to_csv(path)


def simulate_queries(path: Path) -> None:
    simulate_mixes(path, runs=11_250, pivots=read_scores(MIXES).pivots)
    pd.read_csv(path).drop(columns="score").to_csv(path, index=False)


def simulate_tasks(path: Path) -> None:
    """Made-up scores of 20 tasks, each with ten of 11 models in ten of 30 languages."""
    rng, targets = np.random.default_rng(0), languages()[::7]
    skills, levels = rng.normal(0, 0.05, 11), rng.uniform(0.4, 0.7, len(targets))
    rows = []
    for task in range(20):
        for target in rng.choice(len(targets), 10, replace=False):
            for model in np.delete(np.arange(len(skills)), task % len(skills)):
                score = skills[model] + levels[target] + task / 200 + rng.normal(0, 0.01)
                rows.append((f"model{model}", f"task{task}", targets[target], round(score, 4)))
    pd.DataFrame(rows, columns=["model", "task", "target", "score"]).to_csv(path, index=False)


def recipe_on_xpos(bench: Bench) -> Cost:
    """Every cell in turn, scaled up from a sample of the fits."""
    one, more = (np.array(bench.run(f"{RECIPE} xpos e1:all {n}")) for n in (1, 1 + SAMPLE))
    wall, cpu, _ = one + (more - one) / SAMPLE * XPOS_CELLS
    return Cost(wall, cpu, more[-1])


def fold_rows() -> list[Row]:
    """Cross-validation, against the plain recipe."""
    rows = []
    for task in ("udpos", "wikiann"):
        table, recipe = f"sumeval/{task}-xlmr", f"recipe-{task}"
        rows.append(Row(recipe, "", f"{RECIPE} {table} e2"))
        for name in ("paper", "auto"):
            command = f"perfpred evaluate {table} --predictor {name} --protocol e2"
            rows.append(Row(f"{name}-{task}", f"`e2` on `{table}`", command, recipe))
    command = "perfpred evaluate xpos --predictor auto --protocol e1:all"
    every_cell = Row("auto-xpos", "`e1:all` on `xpos`", command, "recipe-xpos")
    return [*rows, Row("recipe-xpos", "", recipe_on_xpos), every_cell]


def row(name: str, work: str, arguments: str, **options) -> Row:
    """A row that is named after its command. One that reads `saved-X` follows `train-X`."""
    command, saved = name.partition("-")[0], arguments.partition(" ")[0]
    after = saved.replace("saved-", "train-") if saved.startswith("saved-") else ""
    return Row(name, work, f"perfpred {command} {arguments}", after=after, **options)


def command_rows() -> list[Row]:
    many, page = f"--targets {','.join(languages()[:200])}", "--out report.html"
    pivots = f"--targets {','.join(read_scores(MIXES).pivots)} --budget 2000"
    few = f"--targets {','.join(languages()[:8:2])} --budget 2000"
    hard = "--objective worst --floors 0.99"
    sizes = f"--out profile --sizes '{ROOT / 'data/pretraining/mt5.csv'}'"
    long = partial(row, long=True)
    return [
        Row("pandas", "", "python -c 'import pandas'"),
        Row("help", "`--help`", "perfpred --help"),
        row("datasets", "The catalogue", ""),
        row("train-row", "One row of eight scores", "row.csv --model xlmr --out saved-row"),
        row("predict-row", "Five languages, from that", f"saved-row {LAUNCH}"),
        row("predict-scores", "The same, from the scores", f"row.csv --model xlmr {LAUNCH}"),
        row("report-row", "The same, as a page", f"row.csv --model xlmr {LAUNCH} {page}"),
        row("check-taxi", "50 models x 1,507 languages", TAXI),
        row("evaluate-taxi", "Its default protocols", TAXI),
        row("train-taxi", "On all of it", f"{TAXI} --out saved-taxi"),
        row("report-taxi", "On all of it", f"{TAXI} {page}"),
        row("rank-taxi", "On all of it", TAXI),
        row("train-tasks", "2,000 scores in 20 tasks", "tasks.csv --out saved-tasks"),
        row("predict-tasks", "A model's missing task", f"saved-tasks {LACKING}"),
        row("next-cells", "20 cells for a new model", "saved-tasks"),
        row("report-tasks", "On all of them", f"tasks.csv {page}", baseline="train-tasks"),
        row("train-mixes", "300 mixes of 40 pivots", f"{MIXES} --out saved-mixes"),
        row("predict-mixes", "200 targets", f"saved-mixes {many} {MIX}"),
        row("next-mixes", "Five of 200 targets", f"saved-mixes {many} -k 5"),
        row("plan-mixes", "40 targets", f"saved-mixes {pivots} {MIX}"),
        row(
            "plan-floors",
            "The worst of them; floors too high",
            f"saved-mixes {pivots} {MIX} {hard}",
        ),
        row("train-100", "300 mixes of 100 pivots", "100.csv --out saved-100"),
        row("plan-100", "Four targets", f"saved-100 {few}"),
        row("tune-pivots", "40 pivots x 205 targets", "sib200/xlmr-pivots --storage sqlite:///db"),
        row("profile-sizes", "From 107 pre-training sizes", sizes),
        long("profile-tokens", "And XLM-R's tokenizer on SIB-200", f"{sizes} --tokenizer {XLMR}"),
        long("evaluate-named", "`emma/taxi1500`, every fold", f"{TAXI} --protocol e1,e2,smaller"),
        long(
            "predict-million", "A million queries", "saved-mixes --queries queries.csv --out p.csv"
        ),
        long("train-large", "151,300 scores", "large.csv --out saved-large"),
        long("train-huge", "Ten times those", "huge.csv --out saved-huge", baseline="train-large"),
    ]


def main() -> None:
    some = languages()[::2]
    inputs = {
        "row.csv": lambda path: path.write_text(ONE_ROW),
        "tasks.csv": simulate_tasks,
        "queries.csv": simulate_queries,
        "100.csv": partial(simulate_mixes, runs=300, pivots=some[:100]),
        "large.csv": partial(simulate_mixes, runs=1_700, pivots=some[:89]),
        "huge.csv": partial(simulate_mixes, runs=17_000, pivots=some[:89]),
    }
    table_command(__doc__, [*command_rows(), *fold_rows(), *interfaces.ROWS], inputs)()


if __name__ == "__main__":
    main()
