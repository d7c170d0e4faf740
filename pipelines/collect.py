"""Measure the bundled tables and the encoder signals again, as `data/collect.json` says."""

import json
from pathlib import Path

from perfpred.collect import collect_scores, measure_signals, save_scores
from perfpred.report.console import show_notes

DATA = Path(__file__).parents[1] / "data"


def main() -> None:
    settings = json.loads((DATA / "collect.json").read_text(encoding="utf-8"))
    encoding = {"layer": settings["layer"], "precision": settings["precision"]}
    for name, encoder in settings["encoders"].items():
        measure_signals(encoder, **encoding).save(DATA / "signals" / f"{name}.npz")
        for table, options in {"pivots.csv": {}, "mixes.csv.gz": settings["mixes"]}.items():
            scores = collect_scores(
                encoder, pivots=settings["pivots"], name=name, **encoding, **options
            )
            save_scores(scores, DATA / "bundled" / f"sib200-{name}-{table}")


if __name__ == "__main__":
    show_notes()
    main()
