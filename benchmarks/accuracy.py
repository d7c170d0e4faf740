"""`auto`, `paper` and simple baselines on the same folds: `python -m benchmarks.accuracy`.

Give words to run only the rows that have them all, as in `pos/ e2`. Errors are in points.
`--signals` instead gives `auto`'s error on new languages with each group of signals left out.
"""

import argparse
from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.baselines import baselines
from perfpred import Evaluation, ScoreTable, evaluate, read_scores
from perfpred.evaluation.metrics import summarise
from perfpred.predictors import choose_profile
from perfpred.predictors.auto.data import GROUPS
from perfpred.prior.fitting import PriorFitter
from perfpred.prior.library import read_library
from perfpred.protocols import asks_new_languages, split
from perfpred.scores import CELL

SIMPLE = ["mean", "additive"]


@dataclass(frozen=True)
class Row:
    """A table and how it is held out: by a protocol, a test file, or a rule of `hold_out`."""

    table: str
    held_out: str
    metric: str = "mae"

    def __str__(self) -> str:
        return f"{self.table} {self.held_out}"


def bundled(tasks: str, kinds: str) -> list[str]:
    models = {"sib200": ["xlmr", "mbert"], "pos": ["xlmr", "mbert"], "ner": ["xlmr"]}
    return [f"{t}/{m}-{k}" for t in tasks.split() for m in models[t] for k in kinds.split()]


def rows(tables: list[str], held_out: str, metric: str = "mae") -> list[Row]:
    return [Row(table, held_out, metric) for table in tables]


SUMEVAL = ["sumeval/udpos-xlmr", "sumeval/wikiann-xlmr", "sumeval/xnli-xlmr"]
TYDIQA = [
    f"sumeval/tydiqa-{model}-{test}" for model in ("xlmr", "tulrv6") for test in ("id", "ood")
]
TOPICS, TAGGING = bundled("sib200", "pivots"), bundled("pos ner", "pivots mixes")
ROWS = [
    *rows(["xpos", *SUMEVAL[:2], "emma/belebele", *TOPICS, *TAGGING], "smaller"),
    *rows(["xpos", *TOPICS], "not pre-trained"),
    Row("xpos", "e2:15"),
    *rows(SUMEVAL, "e2"),
    Row(SUMEVAL[0], "/surprise-same"),
    *rows([*TOPICS, *TAGGING], "e2:5"),
    Row("xpos", "e1:10"),
    Row("xnli-15", "e1:all"),
    *rows(["massive/aya", "massive/llama3"], "30%", "rmse"),
    *rows(TOPICS, "e1:5"),
    Row("emma/belebele", "model-known:20"),
    *rows([*SUMEVAL, "sumeval/xnli-tulrv6", *TYDIQA], "/test"),
    *rows(bundled("sib200 pos ner", "mixes"), "mixes:5"),
    *rows([f"{task}/xlmr-mixes" for task in ("sib200", "pos", "ner")], "less data"),
]


def distinct_models(table: ScoreTable) -> ScoreTable:
    """The table without any model whose scores repeat another's."""
    wide = table.frame.pivot(index="model", columns=["task", "mix", "target"], values="score")
    return table.take(table.frame["model"].isin(wide.drop_duplicates().index).to_numpy())


def hold_out(row: Row) -> tuple[ScoreTable, ScoreTable | None]:
    """The table to learn from and, unless a protocol splits it, the scores to predict."""
    table = distinct_models(read_scores(row.table))
    if row.held_out == "30%":
        folds = [fold.test for fold in split(table, "e1:10").folds]
        test = np.isin(np.arange(len(table)), np.concatenate(folds[:3]))
        return table.take(~test), table.take(test)
    if row.held_out == "not pre-trained":
        keys = sorted({*table.targets, *table.pivots})
        read = choose_profile(table).describe(keys)["pretrained"] == 1
        pivot, target = (read[table.frame[column]].to_numpy() for column in ("mix", "target"))
        return table.take(pivot & target), table.take(pivot & ~target)
    if row.held_out == "less data":
        totals = table.frame["mix"].map(lambda mix: sum(table.mixes[mix].values())).to_numpy()
        least = np.median(totals)
        return table.take(totals >= least), table.take(totals < least / 3)
    return table, read_scores(row.table + row.held_out) if row.held_out.startswith("/") else None


def measure(row: Row, predictors: list[str], **options: object) -> Evaluation:
    table, test = hold_out(row)
    options |= {"protocols": row.held_out} if test is None else {"test": test}
    return evaluate(table, predictors=predictors, **options)


def simple_errors(row: Row) -> pd.Series:
    """The error of each simple baseline, on the scores that `evaluate` counts."""
    (table, test), found = hold_out(row), measure(row, SIMPLE)
    scored = found.rows[found.rows["scored"] & (found.rows["predictor"] == "mean")]
    folds = [(table, scored)]
    if test is None:
        folds = [
            (table.take(fold.train(len(table))), scored.merge(table.frame[CELL].iloc[fold.test]))
            for fold in split(table, row.held_out).folds
        ]
    answers = pd.concat(
        asked.assign(predictor=name, predicted=predicted)
        for known, asked in folds
        if len(asked)
        for name, predicted in baselines(known, asked, found.profile)
    )
    errors = found.results.set_index("predictor")[row.metric]
    options = {"by_language": asks_new_languages(row.held_out), "coverage": 0.9}
    for name, some in answers.groupby("predictor"):
        if len(some) == len(scored):
            errors[name] = summarise(some.reset_index(), **options)[row.metric]
    return errors


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(chosen: list[Row], predictors: list[str]) -> None:
    header = ["Table", "Held out", "mean", "Best simple", *predictors]
    header += ["Coverage", "Width", "Interval score"]
    show(*header)
    show(*["---"] * len(header))
    for row in chosen:
        simple = 100 * simple_errors(row)
        found = measure(row, predictors).results.set_index("predictor")
        show(
            row.table,
            row.held_out.strip("/") + (", RMSE" if row.metric == "rmse" else ""),
            f"{simple['mean']:.2f}",
            f"{simple.min():.2f} {simple.idxmin()}",
            *(f"{100 * found.loc[name, row.metric]:.2f}" for name in predictors),
            *(f"{100 * found.loc['auto', n]:.1f}" for n in ("coverage", "width", "interval_score")),
        )


def auto_error(row: Row, without: list[str]) -> str:
    params = {"auto": {"without": without}}
    results = measure(row, ["auto"], params=params).results.set_index("predictor")
    return f"{100 * results.loc['auto', row.metric]:.2f}"


def leave_out_signals() -> None:
    chosen = [Row("xpos", "e2:15"), *rows(SUMEVAL, "e2"), Row(TOPICS[0], "e2:5")]
    show("Left out", *(row.table for row in chosen))
    show(*["---"] * (len(chosen) + 1))
    for group in [None, *dict.fromkeys(GROUPS.values())]:
        show(group or "nothing", *(auto_error(row, [group] if group else []) for row in chosen))


def leave_out_corpus() -> None:
    """SIB-200 with nothing made from its text, in the profile or among the prior's tables."""
    fitter = PriorFitter(read_library())
    prior = fitter.fit([table for table in fitter.tables if table.corpus == "flores"])
    for row in (row for row in ROWS if row.table in TOPICS and not row.held_out.startswith("e1")):
        profile = choose_profile(read_scores(row.table))
        sizes = replace(profile, measures={"data_size": profile.measures["data_size"]})
        with patch("perfpred.predictors.auto.predictor.load_prior", return_value=prior):
            auto = measure(row, ["auto"], model=sizes).results.set_index("predictor").loc["auto"]
        print(f"{row}: {100 * auto['mae']:.2f}, coverage {100 * auto['coverage']:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--quick", action="store_true", help="leave out paper")
    parser.add_argument("--signals", action="store_true")
    parser.add_argument("--other-text", action="store_true", help=leave_out_corpus.__doc__)
    arguments = parser.parse_args()
    if arguments.signals:
        leave_out_signals()
    elif arguments.other_text:
        leave_out_corpus()
    else:
        chosen = [row for row in ROWS if all(word in str(row) for word in arguments.words)]
        compare(chosen, ["auto"] if arguments.quick else ["paper", "auto"])
