"""Rebuild the counterparts of the paper's Tables 2, 3, 6 and 7, and compare with its own code.

Run as `python -m benchmarks.paper`. The tables are printed as Markdown, for docs/paper.md.
"""

import sys

import pandas as pd
from tabulate import tabulate

from perfpred.evaluation import evaluate
from perfpred.languages import find_key
from perfpred.predictors import train
from perfpred.report.console import show_notes
from perfpred.scores import ScoreTable, read_scores

MIXES = {
    "UDPOS": "sumeval/udpos-xlmr",
    "WikiANN": "sumeval/wikiann-xlmr",
    "XNLI": "sumeval/xnli-xlmr",
}
VARIANTS = {"None": "paper-none", "All": "paper", "Data-Only": "paper-data-only"}

PEER_ERRORS = {"UDPOS": 0.0052, "WikiANN": 0.0051, "XNLI": 0.0033}
"""What the authors' LITMUS gets on the test mixes, with `--pivot_features all` on XGBoost 3.2."""

MOST_RATIO = 1.2

XTREME_UDPOS = (
    "af ar bg de el en es et eu fa fi fr he hi hu id it "
    "ja kk ko mr nl pt ru ta te th tl tr ur vi yo zh"
)
"""The languages to which the paper restricts UDPOS (Hu et al. 2020)."""


def only(table: ScoreTable, languages: str) -> ScoreTable:
    """The cells of a single-pivot table whose pivot and target are both among the languages."""
    keys = [find_key(language, table.targets) for language in languages.split()]
    return table.take(table.frame[["mix", "target"]].isin(keys).all(axis=1).to_numpy())


def single_pivot_tables() -> dict[str, tuple[ScoreTable, str, str]]:
    """Each table with its profile and its E1."""
    xpos = read_scores("xpos")
    return {
        "XNLI": (read_scores("xnli-15"), "mbert", "e1:all"),
        "xpos, XTREME's languages": (only(xpos, XTREME_UDPOS), "xlmr", "e1:all"),
        "xpos": (xpos, "xlmr", "e1:10"),
        "pos/xlmr-pivots": (read_scores("pos/xlmr-pivots"), "xlmr", "e1:10"),
        "pos/mbert-pivots": (read_scores("pos/mbert-pivots"), "mbert", "e1:10"),
        "ner/xlmr-pivots": (read_scores("ner/xlmr-pivots"), "xlmr", "e1:all"),
    }


def single_pivot(sources: dict[str, tuple[ScoreTable, str, str]]) -> dict[str, pd.DataFrame]:
    """Tables 2 and 3. E2 is section 4.2's, which leaves the language in training as a pivot."""
    importances, errors = [], []
    for name, (table, model, e1) in sources.items():
        row = {"Table": f"{name}, {len(table.pivots)} x {len(table.targets)}", "Profile": model}
        shares = train(table, predictor="paper", model=model).importances()
        importances.append(row | dict(zip(shares["group"], shares["importance"], strict=True)))
        run = evaluate(table, model=model, predictors="paper", protocols=[e1, "e2-loose", "e2"])
        found = run.metrics("paper")
        columns = {
            "E1": "e1_mae",
            "E2": "e2_loose_mae",
            "Baseline": "e2_loose_baseline_mae",
            "Strict E2": "e2_mae",
            "Strict baseline": "e2_baseline_mae",
        }
        errors.append(row | {column: found[metric] for column, metric in columns.items()})
    return {"Table 2": pd.DataFrame(importances), "Table 3": pd.DataFrame(errors)}


def several_pivots() -> dict[str, pd.DataFrame]:
    """Tables 6 and 7. E2 is section 5.2's sample, and Table 7 is for the variant None."""
    errors, accuracies = [], []
    for task, source in MIXES.items():
        run = evaluate(source, predictors=[*VARIANTS.values()], protocols="e1,e2-sample,e2")
        columns = {
            "E1": "e1_mae",
            "E2": "e2_sample_mae",
            "Baseline": "e2_sample_baseline_mae",
            "Unsampled E2": "e2_mae",
            "Unsampled baseline": "e2_baseline_mae",
        }
        for variant, predictor in VARIANTS.items():
            found = run.metrics(predictor)
            row = {column: found[metric] for column, metric in columns.items()}
            errors.append({"Task": task, "Pivot features": variant} | row)
        found = run.metrics(VARIANTS["None"])
        for who, ending in {"Predictor": "", "Baseline": "_baseline"}.items():
            row = {
                f"Case {case}, {label}": 100 * found[f"{protocol}_case{case}{ending}"]
                for case in (1, 2)
                for label, protocol in {"E1": "e1", "E2": "e2_sample"}.items()
            }
            accuracies.append({"Task": task, "Accuracy of": who} | row)
    return {"Table 6": pd.DataFrame(errors), "Table 7": pd.DataFrame(accuracies)}


def against_peer() -> pd.DataFrame:
    """The error of `paper` on each task's test mixes, and its `Ratio` to the peer's."""
    rows = []
    for task, source in MIXES.items():
        error = evaluate(source, predictors="paper", test=f"{source}/test").metrics("paper")
        ours, peer = error["test_mae"], PEER_ERRORS[task]
        rows.append({"Task": task, "paper": ours, "LITMUS": peer, "Ratio": ours / peer})
    return pd.DataFrame(rows)


def show(tables: dict[str, pd.DataFrame]) -> None:
    for title, frame in tables.items():
        digits = ".1f" if title == "Table 7" else ".4f"
        text = tabulate(frame, "keys", "github", digits, showindex=False)
        print(f"## {title}\n\n{text}\n", flush=True)


if __name__ == "__main__":
    show_notes()
    peer = against_peer()
    show({"Test mixes": peer})
    show(single_pivot(single_pivot_tables()))
    show(several_pivots())
    if (peer["Ratio"] > MOST_RATIO).any():
        sys.exit(f"The error on some test mixes is over {MOST_RATIO} times the peer's.")
