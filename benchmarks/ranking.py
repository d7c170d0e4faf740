"""Time ranking and reading beside plain baselines, and measure how often rank intervals hold.

Needs the catalogue's `emma/taxi1500` and `emma/belebele`.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

from perfpred.downloads import bundled_folder
from perfpred.ranking import rank
from perfpred.scores import read_scores


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def plain_bootstrap(table, resamples=2000):
    """Intervals as they are usually written: rank each resample afresh with pandas."""
    wide = table.frame.pivot(index="target", columns="model", values="score")
    draws = (wide.sample(frac=1, replace=True, random_state=seed) for seed in range(resamples))
    means = [draw.rank(axis=1, ascending=False).mean() for draw in draws]
    return pd.DataFrame(means).quantile([0.025, 0.975])


def time_ranking():
    table = read_scores("emma/taxi1500")
    ours, plain = seconds(lambda: rank(table)), seconds(lambda: plain_bootstrap(table))
    print(
        f"Taxi1500, rank(): {ours:.2f} s, {ours / plain:.3f} of a plain bootstrap's {plain:.1f} s"
    )
    command = [Path(sys.executable).with_name("perfpred"), "rank", "emma/taxi1500"]
    whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"Taxi1500, perfpred rank from start to end: {whole:.2f} s")


def time_reading(files=1000):
    """Read copies of a bundled results file, each under another model's name."""
    document = json.loads(min((bundled_folder() / "harness").rglob("*.json")).read_text())
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"results_{i}.json") for i in range(files)]
        for i, path in enumerate(paths):
            document["config"] = {"model_args": f"pretrained=model{i}"}
            path.write_text(json.dumps(document, indent=2))
        plain = seconds(lambda: [json.loads(path.read_text()) for path in paths])
        ours = seconds(lambda: read_scores(name))
    print(f"{files:,} harness files: {ours:.2f} s, {ours / plain:.1f} times parsing their JSON")


def cover_resampled(table, rng, trials=100):
    """How often an interval from a few random languages holds the rank over all languages."""
    truth = rank(table).overall.set_index("model")["average_rank"]
    for count in (5, 10, 30):
        held = []
        for _ in range(trials):
            kept = table.frame["target"].isin(rng.choice(table.targets, count, replace=False))
            found = rank(table.take(kept.to_numpy())).overall.set_index("model").loc[truth.index]
            held.append(truth.between(found["lower"], found["upper"]).mean())
        print(f"Belebele, {count} languages: 95% intervals hold {np.mean(held):.1%}")


def cover_filled(table, rng):
    """Hide each model in turn but for a few languages, and fill the rest in."""
    frame, truth = table.frame, rank(table).overall.set_index("model")["average_rank"]
    for count in (5, 20):
        held, errors = [], []
        for model, true_rank in truth.items():
            known = frame["target"].isin(rng.choice(table.targets, count, replace=False))
            part = table.take((known | (frame["model"] != model)).to_numpy())
            found = rank(part, fill=True).overall.set_index("model").loc[model]
            held.append(found["lower"] <= true_rank <= found["upper"])
            errors.append(abs(found["average_rank"] - true_rank))
        print(
            f"Belebele, filled from {count} languages: 95% intervals hold {sum(held)} of "
            f"{len(held)}; the average rank is off by {np.mean(errors):.2f}"
        )


@click.command(help=__doc__)
@click.option("--coverage", is_flag=True, help="Measure the intervals in place of the times.")
def main(coverage):
    if coverage:
        table = read_scores("emma/belebele")
        cover_resampled(table, np.random.default_rng(0))
        cover_filled(table, np.random.default_rng(0))
    else:
        time_ranking()
        time_reading()


if __name__ == "__main__":
    main()
