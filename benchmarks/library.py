"""One row of large languages is known, and the rest is asked: `python -m benchmarks.library`.

The rows are the library's, and each is predicted with a prior that lacks its source. Figures are
in points, averaged over a table's rows, then over a source's tables, then over the sources.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import perfpred
from perfpred.evaluation.metrics import losses_of
from perfpred.features import language_facts
from perfpred.languages import resolve
from perfpred.parallel import run_all
from perfpred.prior.fitting import LibraryTable, PriorFitter
from perfpred.prior.library import read_library
from perfpred.scores import CELL, ScoreTable

KNOWN_SETS = [
    "en es fr de zh ar hi",
    "en de fr es it pt nl ru pl ja ko zh",
    "en ar bg de el es fr hi ru sw th tr ur vi zh",
]
FEWEST_KNOWN, FEWEST_ASKED, ROWS_PER_TABLE = 5, 4, 8
THRESHOLD, MORE = 0.8, 3


@dataclass(frozen=True)
class Case:
    """One run of a library table, and which of its languages are known."""

    table: LibraryTable
    profile: str
    scores: ScoreTable
    known: np.ndarray

    @property
    def asked(self) -> pd.DataFrame:
        return self.scores.frame[~self.known].reset_index(drop=True)

    @property
    def threshold(self) -> float:
        mean = self.scores.frame["score"][self.known].mean()
        return mean * THRESHOLD**self.table.metric.sign

    def train(self, *, chance: bool = False, **params: object) -> perfpred.TrainedPredictor:
        scores = self.scores.take(self.known)
        if chance:
            scores = replace(scores, metrics={"": self.table.metric})
        params["seen"] = {"": self.table.source}
        cells = self.asked[CELL]
        return perfpred.train(scores, model=self.profile or "generic", params=params, queries=cells)


def cases(tables: list[LibraryTable]) -> Iterator[Case]:
    """For each table and known set, some of the runs that are decent in their best languages."""
    for table in tables:
        for names in KNOWN_SETS:
            large = np.isin(table.keys, [resolve(name).key for name in names.split()])
            seen = ~np.isnan(table.scores[table.decent])
            enough = (seen[:, large].sum(1) >= FEWEST_KNOWN) & (
                seen[:, ~large].sum(1) >= FEWEST_ASKED
            )
            for run in np.random.default_rng(0).permutation(table.decent[enough])[:ROWS_PER_TABLE]:
                _, mix, profile = table.runs.iloc[run]
                cells = {"model": "", "task": "", "mix": mix, "target": table.keys}
                frame = pd.DataFrame(cells | {"score": table.scores[run], "repeats": 1}).dropna()
                labels = {key: key for key in table.keys}
                metrics = {"": replace(table.metric, chance=None)}
                scores = ScoreTable(
                    frame.assign(stderr=np.nan).reset_index(drop=True), metrics, labels
                )
                yield Case(table, profile, scores, large[frame.index])


def auto(case: Case, **options: object) -> pd.DataFrame:
    return case.train(**options).predict_cells(case.asked[CELL], threshold=case.threshold)


def mean(case: Case) -> pd.DataFrame:
    return pd.DataFrame(
        {"predicted": case.scores.frame["score"][case.known].mean()}, case.asked.index
    )


def line(case: Case) -> pd.DataFrame:
    """A straight line in the log of the web's size, as a reader would first try."""
    sizes = language_facts(case.scores.targets)["web_size"].fillna(5).to_numpy()
    fit = np.polynomial.Polynomial.fit(sizes[case.known], case.scores.frame["score"][case.known], 1)
    return pd.DataFrame({"predicted": fit(sizes[~case.known]).clip(0, 1)})


def with_more(case: Case, *, at_random: bool = False) -> pd.DataFrame:
    """After `MORE` of the asked languages are measured; those count as not predicted."""
    asked = list(case.asked["target"])
    chosen = np.random.default_rng(0).permutation(asked)[:MORE]
    if not at_random:
        chosen = perfpred.next_languages(case.train(), asked, k=MORE).languages
    more = replace(case, known=case.known | case.scores.frame["target"].isin(chosen).to_numpy())
    return auto(more).set_axis(more.asked["target"]).reindex(asked).reset_index(drop=True)


METHODS: dict[str, Callable[[Case], pd.DataFrame]] = {
    "mean": mean,
    "line": line,
    "no-prior": lambda case: auto(case, without=["prior"]),
    "auto": auto,
    "chance": lambda case: auto(case, chance=True),
    "random": lambda case: with_more(case, at_random=True),
    "next": with_more,
}


def judge(case: Case, answers: pd.DataFrame) -> dict[str, object]:
    """The errors of one case's answers, and the shares of its verdicts."""
    rows = answers.assign(score=case.asked["score"]).dropna(subset="predicted")
    reached = (rows["score"] - case.threshold) * case.table.metric.sign >= 0
    likely, unlikely = (rows.get("verdict", rows["score"] * 0) == v for v in ("likely", "unlikely"))
    shares = losses_of(rows, 0.9)[["mae", "interval_score", "coverage"]].assign(
        bias=rows["predicted"] - rows["score"],
        likely=likely,
        false_likely=likely & ~reached,
        unlikely=unlikely,
        false_unlikely=unlikely & reached,
    )
    return {"source": case.table.source, "table": case.table.name, **100 * shares.mean()}


def summarise(judged: list[dict[str, object]]) -> pd.DataFrame:
    """A row per source, and one for all. False verdicts are a percentage of those given."""
    sources = pd.DataFrame(judged).groupby(["source", "table"]).mean().groupby("source").mean()
    sources.loc["all"] = sources.mean()
    for verdict in ("likely", "unlikely"):
        sources[f"false_{verdict}"] *= 100 / sources[verdict]
    return sources


def without_corpus(fitter: PriorFitter, chosen: list[Case]) -> list[dict[str, object]]:
    """`auto` with a prior that also lacks every table on the same text, from any source."""

    @cache
    def prior(source: str, corpus: str) -> object:
        return fitter.fit([t for t in fitter.tables if t.source == source or t.corpus == corpus])

    judged = []
    for case in chosen:
        fitted = prior(case.table.source, case.table.corpus)
        with patch("perfpred.predictors.auto.predictor.load_prior", return_value=fitted):
            judged.append(judge(case, auto(case)))
    return judged


def in_checkout(folder: Path, chosen: list[Case]) -> list[dict[str, object]]:
    """`auto` as another checkout has it. A prior there, if any, lacks only what it recognises."""
    facts = ("name", "higher_is_better", "bounded")
    questions = [
        {
            "known": case.scores.frame[case.known].to_dict("list"),
            "asked": case.asked[CELL].to_dict("list"),
            "metric": {fact: getattr(case.table.metric, fact) for fact in facts},
            "profile": case.profile or "generic",
            "threshold": case.threshold,
        }
        for case in chosen
    ]
    printed = subprocess.check_output(
        [sys.executable, "-P", Path(__file__).with_name("released.py")],
        input=json.dumps(questions).encode(),
        env=os.environ | {"PYTHONPATH": str(folder)},
    )
    answers = map(pd.DataFrame, json.loads(printed))
    return [judge(case, found) for case, found in zip(chosen, answers, strict=True)]


def show(name: str, judged: list[dict[str, object]]) -> None:
    print(f"\n{name}, on {len(judged):,} rows\n\n{summarise(judged).to_markdown(floatfmt='.2f')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "methods", nargs="*", help=f"of {', '.join(METHODS)} and corpus; all if none"
    )
    parser.add_argument("--released", type=Path, help="a checkout of 0.1.0, to measure as well")
    arguments = parser.parse_args()
    if arguments.released and not (arguments.released / "perfpred").is_dir():
        parser.error(f"{arguments.released} is not a checkout of perfpred")
    fitter = PriorFitter(read_library())
    chosen = list(cases(fitter.tables))
    for name in arguments.methods or [*METHODS, "corpus"]:
        if name == "corpus":
            judged = without_corpus(fitter, chosen)
        else:
            judged = run_all(lambda case, run=METHODS[name]: judge(case, run(case)), chosen, name)
        show(name, judged)
    if arguments.released:
        show("released", in_checkout(arguments.released, chosen))
