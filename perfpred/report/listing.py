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
from perfpred.scores.rows import listed

SUGGESTED = 10
MOST_CELLS = 150_000
UNSEEN = [kind for kind in Kind if kind.unseen]
MOSTLY = 0.5
"""From this share of the prior in it, a prediction is not one that the table can test."""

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


def runs_at(
    table: ScoreTable, *, model: str | None, mix: str | Mapping[str, float] | None
) -> tuple[pd.DataFrame, Mapping[str, str]]:
    """`model`, or each, per task at one mix as `predict` takes it, and the pivots' spellings.

    Where runs differ only in their model, each model has every task, even those it never ran.
    """
    asked = read_queries(tabulate_questions(table, "en", mix=mix, model=model, task=None))
    runs = align(table, asked.cells)[RUN]
    if len(table.mixes) == 1:
        models = runs[["model", "mix"]].drop_duplicates()
        runs = models.merge(runs[["task"]].drop_duplicates(), how="cross")[RUN]
    return runs, {**asked.labels, **table.labels}


def list_scores(
    trained: TrainedPredictor,
    runs: pd.DataFrame,
    targets: Mapping[str, str],
    spellings: Mapping[str, str],
    *,
    coverage: float,
    threshold: float | None,
) -> pd.DataFrame:
    """Each run on each of `targets` (key to spelling), on the user's scale.

    Columns: `model`, `task`, `mix`, `target`, its `key` and English `name`, `score`, and whether
    that is `measured`. A prediction has `lower`, `upper` and `basis` as in `predict`, its `kind`,
    its expected absolute `error`, and the share of the `prior` in it. With a threshold a measured
    score has those too, for a rerun, and all have `predict`'s `probability` and `verdict`.
    """
    table = trained.table
    cells = runs.merge(pd.DataFrame({"target": list(targets)}), how="cross")
    cells = cells.merge(table.frame[[*CELL, "score"]], how="left")
    measured = cells["score"].notna()
    bar = None if threshold is None else table.threshold(threshold, runs["task"].unique())
    wanted = cells.loc[~measured | (bar is not None), CELL]
    answers = pd.DataFrame(columns=["predicted", "lower", "upper", "error", "kind"], dtype=float)
    if len(wanted):
        answers = trained.predictor.predict(wanted, coverage=coverage, threshold=bar, details=True)
        answers = answers.drop(columns="spread").set_axis(wanted.index)
    cells = cells.assign(measured=measured).join(answers)

    cells["score"] = cells["score"].fillna(cells.pop("predicted"))
    for column in ("score", "lower", "upper"):
        cells[column] = table.to_user(cells[column], cells["task"])
    codes, bases = pd.factorize(cells.get("basis", pd.Series(None, cells.index, "str")))
    bases = pd.Series([*bases, Kind.MEASURED.label])
    shares = bases.str.extract(r"(\d+)% from the prior")[0].astype(float).fillna(0) / 100
    return cells.assign(
        key=cells["target"],
        name=cells["target"].map({key: Language.from_key(key).name for key in targets}),
        target=cells["target"].map(targets),
        mix=cells["mix"].map({mix: spell_mix(mix, spellings) for mix in runs["mix"]}),
        score=np.where(measured, cells["score"].round(10), cells["score"]),
        error=cells["error"] * cells["task"].map({t: m.scale for t, m in table.metrics.items()}),
        kind=cells["kind"].fillna(Kind.MEASURED.value).astype(int),
        basis=bases.to_numpy()[codes],
        prior=shares.to_numpy()[codes],
    )


def with_others(table: ScoreTable, targets: Mapping[str, str]) -> dict[str, str]:
    """`targets`, and then the table's other languages by name."""
    others = set(table.targets) - targets.keys()
    order = sorted(others, key=lambda key: (Language.from_key(key).name, key))
    return {**targets, **{key: table.labels[key] for key in order}}


def untested(scores: pd.DataFrame, trained: TrainedPredictor) -> list[str]:
    """Warnings on the predictions that are unlike the held-out scores which size their errors."""
    scores, frame, warnings = scores[~scores["measured"]], trained.table.frame, []
    outside = scores["basis"].str.contains("outside pre-") & scores["kind"].isin(UNSEEN)
    names = []
    for (model, task), own in scores[outside & (scores["prior"] < MOSTLY)].groupby(
        ["model", "task"]
    ):
        known = frame["target"][frame["task"] == task].unique().tolist()
        if (trained.predictor.profile_of(model).describe(known)["pretrained"] == 0).sum() < ENOUGH:
            names += list(own["name"])
    if names:
        warnings.append(
            f"Outside the model's pre-training: {listed(names)}. The table has fewer than "
            f"{ENOUGH} such languages to test on, so these may be far worse than shown."
        )
    if scores["basis"].str.contains("outside the sizes").any():
        warnings.append(
            "A mix lies outside the sizes measured, so errors may be larger than shown."
        )
    return warnings
