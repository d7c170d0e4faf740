"""Every predictor on the same folds of the public tables: `python -m benchmarks.accuracy`.

Name rows by number to run only those. Errors are in points. `--signals` instead measures what each
group of signals is worth to `auto` on unseen languages, by leaving it out.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from perfpred import ScoreTable, evaluate, read_scores
from perfpred.predictors.auto.data import GROUPS
from perfpred.protocols import split

PREDICTORS = ["mean", "additive", "paper", "tuned", "auto"]
TUNED = {"tuned": {"trials": 6, "folds": 2}}


@dataclass(frozen=True)
class Row:
    """A table, how it is held out, the best published or measured peer, and our goal."""

    table: str
    held_out: str
    peer: float | None
    goal: float | None
    metric: str = "mae"


ROWS = [
    Row("xpos", "e1:10", 9.16, 2.6),
    Row("xnli-15", "e1:all", 1.78, 1.1),
    Row("massive/aya", "30%", 6.09, 4.0, "rmse"),
    Row("massive/llama3", "30%", 1.64, 1.5, "rmse"),
    Row("sumeval/udpos-xlmr", "/test", 0.52, 0.44),
    Row("sumeval/wikiann-xlmr", "/test", 0.51, 0.44),
    Row("sumeval/xnli-xlmr", "/test", 0.33, 0.29),
    Row("sumeval/xnli-tulrv6", "/test", 0.47, 0.34),
    Row("sumeval/tydiqa-xlmr-id", "/test", None, 1.1),
    Row("sumeval/tydiqa-xlmr-ood", "/test", None, 1.1),
    Row("sumeval/tydiqa-tulrv6-id", "/test", None, 1.1),
    Row("sumeval/tydiqa-tulrv6-ood", "/test", None, 1.1),
    Row("xpos", "e2:15", 11.76, 9.0),
    Row("sumeval/udpos-xlmr", "e2", 8.02, 5.3),
    Row("sumeval/wikiann-xlmr", "e2", 9.70, 6.7),
    Row("sumeval/xnli-xlmr", "e2", 1.72, 1.6),
    Row("sumeval/udpos-xlmr", "/surprise-same", 4.40, 3.5),
    Row("emma/belebele", "model-known:20", 5.73, 1.8),
    Row("sib200/xlmr-pivots", "e1:5", None, None),
    Row("sib200/xlmr-pivots", "e2:5", None, None),
    Row("sib200/xlmr-mixes", "mixes:5", None, None),
    Row("sib200/mbert-pivots", "e1:5", None, None),
    Row("sib200/mbert-pivots", "e2:5", None, None),
    Row("sib200/mbert-mixes", "mixes:5", None, None),
    Row("pos/xlmr-pivots", "smaller", None, None),
    Row("pos/xlmr-pivots", "e2:5", None, None),
    Row("pos/xlmr-mixes", "smaller", None, None),
    Row("pos/xlmr-mixes", "e2:5", None, None),
    Row("pos/xlmr-mixes", "mixes:5", None, None),
    Row("pos/mbert-pivots", "smaller", None, None),
    Row("pos/mbert-pivots", "e2:5", None, None),
    Row("pos/mbert-mixes", "smaller", None, None),
    Row("pos/mbert-mixes", "e2:5", None, None),
    Row("pos/mbert-mixes", "mixes:5", None, None),
    Row("ner/xlmr-pivots", "smaller", None, None),
    Row("ner/xlmr-pivots", "e2:5", None, None),
    Row("ner/xlmr-mixes", "smaller", None, None),
    Row("ner/xlmr-mixes", "e2:5", None, None),
    Row("ner/xlmr-mixes", "mixes:5", None, None),
]


def distinct_models(table: ScoreTable) -> ScoreTable:
    """The table without any model whose scores repeat another's."""
    wide = table.frame.pivot(index="model", columns=["task", "mix", "target"], values="score")
    return table.take(table.frame["model"].isin(wide.drop_duplicates().index).to_numpy())


def measure(row: Row, predictors: list[str], params: dict) -> pd.DataFrame:
    """The row's results, by predictor."""
    table = distinct_models(read_scores(row.table))
    if row.held_out == "30%":
        folds = [fold.test for fold in split(table, "e1:10").folds]
        test = np.isin(np.arange(len(table)), np.concatenate(folds[:3]))
        table, options = table.take(~test), {"test": table.take(test)}
    elif row.held_out.startswith("/"):
        options = {"test": row.table + row.held_out}
    else:
        options = {"protocols": row.held_out}
    found = evaluate(table, predictors=predictors, params=params, **options)
    return found.results.set_index("predictor")


def show(*cells: object) -> None:
    print("|", " | ".join("" if cell is None else str(cell) for cell in cells), "|", flush=True)


def compare(rows: list[Row], predictors: list[str]) -> None:
    header = [
        "Table",
        "Held out",
        "Peer",
        *predictors,
        "Goal",
        "Coverage",
        "Width",
        "Interval score",
    ]
    show(*header)
    show(*["---"] * len(header))
    for row in rows:
        found = measure(row, predictors, TUNED)
        errors = [f"{100 * found.loc[name, row.metric]:.2f}" for name in predictors]
        auto = found.loc["auto"]
        intervals = [f"{100 * auto[name]:.1f}" for name in ("coverage", "width", "interval_score")]
        held_out = row.held_out.strip("/") + (", RMSE" if row.metric == "rmse" else "")
        show(row.table, held_out, row.peer, *errors, row.goal, *intervals)


def leave_out_signals() -> None:
    # The tagging tables stay out of every choice, so that they remain a fair test.
    skipped = ("sib200/mbert", "pos/", "ner/")
    rows = [r for r in ROWS if r.held_out.startswith("e2") and not r.table.startswith(skipped)]
    show("Left out", *(row.table for row in rows))
    show(*["---"] * (len(rows) + 1))
    for group in [None, *dict.fromkeys(GROUPS.values())]:
        params = {"auto": {"without": [group] if group else []}}
        errors = [measure(row, ["auto"], params).loc["auto", "mae"] for row in rows]
        show(group or "nothing", *(f"{100 * error:.2f}" for error in errors))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int)
    parser.add_argument("--quick", action="store_true", help="leave out paper and tuned")
    parser.add_argument("--signals", action="store_true")
    arguments = parser.parse_args()
    if arguments.signals:
        leave_out_signals()
    else:
        chosen = [ROWS[number] for number in arguments.rows] or ROWS
        compare(chosen, ["mean", "additive", "auto"] if arguments.quick else PREDICTORS)
