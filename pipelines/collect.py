"""Measure the bundled tables and the encoder signals again, as `data/collect.json` says."""

import json
from pathlib import Path

from perfpred.collect import collect_scores, measure_signals, save_scores
from perfpred.collect.tasks import open_task
from perfpred.report.console import show_notes

DATA = Path(__file__).parents[1] / "data"
SETTINGS = json.loads((DATA / "collect.json").read_text(encoding="utf-8"))
ENCODING = {"layer": SETTINGS["layer"], "precision": SETTINGS["precision"]}


def write_tables(task: str, name: str, pivots: list[str], mixes: dict) -> None:
    """One encoder's two tables on a task: each pivot alone, and the designed mixes."""
    encoder = SETTINGS["encoders"][name]
    for table, options in {"pivots.csv": {}, "mixes.csv.gz": mixes}.items():
        scores = collect_scores(encoder, task, pivots=pivots, name=name, **ENCODING, **options)
        save_scores(scores, DATA / "bundled" / f"{task}-{name}-{table}")


def main() -> None:
    for name, encoder in SETTINGS["encoders"].items():
        measure_signals(encoder, **ENCODING).save(DATA / "signals" / f"{name}.npz")
        write_tables("sib200", name, SETTINGS["pivots"], SETTINGS["mixes"])
    for task, own in SETTINGS["tagging"].items():
        for name in own["encoders"]:
            write_tables(task, name, open_task(task).having("train"), own["mixes"])


if __name__ == "__main__":
    show_notes()
    main()
