"""List measured and predicted scores side by side."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perfpred.features import language_facts, load_profile
from perfpred.languages import Language
from perfpred.predictors import TrainedPredictor
from perfpred.predictors.basis import Kind
from perfpred.predictors.intervals import ENOUGH
from perfpred.predictors.questions import align, tabulate_questions
from perfpred.scores import CELL, RUN, ScoreTable, read_queries
from perfpred.scores.mixes import spell_mix
from perfpred.scores.rows import counted, listed

SUGGESTED = 10
MOST_CELLS = 150_000
_WRITTEN = 150
"""Suggestions come from this many languages with the most text on the web."""


def widely_spoken(table: ScoreTable) -> dict[str, str]:
    """The most spoken languages that the table has no score for, each spelled as its key."""
    facts = language_facts(load_profile().measures["data_size"].languages)
    facts = facts.nlargest(_WRITTEN, "web_size")
    codes = facts.index.map(lambda key: Language.from_key(key).code)
    scored = {Language.from_key(key).code for key in table.targets}
    lacking = facts[~codes.duplicated() & ~codes.isin(scored)]
    return {key: key for key in lacking.nlargest(SUGGESTED, "speakers").index}


def list_scores(
    trained: TrainedPredictor,
    targets: Mapping[str, str],
    *,
    model: str | None,
    mix: str | Mapping[str, float] | None,
    coverage: float,
    threshold: float | None,
) -> pd.DataFrame:
    """`model`, or each, per task at one mix, on `targets` (key to spelling) and then the others.

    Columns: `model`, `task`, `mix`, `target`, its English `name`, `score`, and whether that is
    `measured`; if not, it is a prediction with `lower`, `upper` and `basis`. A threshold adds
    `probability` and `verdict`. Runs past `MOST_CELLS` scores are left out.
    """
    table = trained.table
    names = {key: Language.from_key(key).name for key in [*targets, *table.targets]}
    others = sorted(names.keys() - targets.keys(), key=lambda key: (names[key], key))
    labels = {**targets, **{key: table.labels[key] for key in others}}
    asked = read_queries(tabulate_questions(table, "en", mix=mix, model=model, task=None))
    runs = align(table, asked.cells)[RUN]
    if len(table.mixes) == 1:
        models = runs[["model", "mix"]].drop_duplicates()
        runs = models.merge(runs[["task"]].drop_duplicates(), how="cross")[RUN]
    runs = runs.head(max(MOST_CELLS // len(labels), 1))
    cells = runs.merge(pd.DataFrame({"target": list(labels)}), how="cross")
    cells = cells.merge(table.frame[[*CELL, "score"]], how="left")
    measured = cells["score"].notna()
    metrics = [table.metrics[task] for task in cells["task"]]
    cells["score"] = table.to_user(cells["score"], cells["task"]).round(10)

    # The first cell is always asked, so that a threshold is checked even if all are measured.
    wanted = cells.loc[~measured | (cells.index == 0), CELL]
    answers = trained.predict_queries(wanted, coverage=coverage, threshold=threshold)
    answers = answers.drop(columns=CELL).set_axis(wanted.index)[~measured[wanted.index]]
    cells = cells.assign(measured=measured).join(answers)
    cells["score"] = cells["score"].fillna(cells.pop("predicted"))
    if threshold is not None:
        margins = (cells["score"] - threshold) * [metric.sign for metric in metrics]
        cells["verdict"] = np.where(
            measured, np.where(margins >= 0, "reached", "missed"), cells["verdict"]
        )
    cells.insert(len(CELL), "name", cells["target"].map(names))
    spellings = {**asked.labels, **table.labels}
    return cells.assign(
        mix=cells["mix"].map({mix: spell_mix(mix, spellings) for mix in runs["mix"]}),
        target=cells["target"].map(labels),
    )


def untested(scores: pd.DataFrame, trained: TrainedPredictor) -> list[str]:
    """Warnings on the listed predictions that are unlike the held-out scores."""
    basis, warnings = scores["basis"].fillna(""), []
    outside = basis.str.startswith(Kind.NEW_LANGUAGE.label) & basis.str.contains("outside pre-")
    alike = (trained.profile.describe(trained.table.targets)["pretrained"] == 0).sum()
    if outside.any() and alike < ENOUGH:
        warnings.append(
            f"Outside the model's pre-training: {listed(scores['name'][outside])}. The table has "
            f"{counted(alike, 'such language')} to test on, so these may be far worse than shown."
        )
    if basis.str.contains("outside the sizes").any():
        warnings.append(
            "This mix lies outside the sizes measured, so errors may be larger than shown."
        )
    if basis.str.startswith(Kind.NEW_PIVOT.label).any():
        warnings.append("No run had data in some pivot, so errors may be larger than those above.")
    return warnings
