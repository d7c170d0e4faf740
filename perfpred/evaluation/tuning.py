"""Tune the paper's predictor, and measure the gain on scores that no study saw."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.evaluation.result import Evaluation
from perfpred.evaluation.run import evaluate
from perfpred.predictors import ProfileSource, choose_profile, read_for
from perfpred.predictors.tuned import Search, Trial
from perfpred.predictors.tuned.difference import Difference, difference
from perfpred.scores import Source, read_scores
lazy from perfpred.predictors.tuned.study import run_study

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Tuning:
    """A study on all of a table, and what tuning gains on held-out scores. Errors are on 0-1.

    - `params`: the settings to use, as keywords of the `paper` predictor. They are the best
      trial's if its gain was clear, and otherwise the defaults, as `kept_defaults` says.
    - `history`: a row per trial, with `number`, `state`, `mae`, `seconds`, `resumed` and a column
      per setting. Its errors guided the study, so they flatter it.
    - `importances`: `parameter` and `importance`, which sums to 1; empty with too few trials.
    - `evaluation`: `tuned`, `paper` and `mean` on the same held-out folds.
    - `difference`: the held-out error of `tuned` minus that of `paper`, so negative is a gain.
    """

    study: str
    params: Mapping[str, Any]
    kept_defaults: bool
    difference: Difference
    history: pd.DataFrame = field(repr=False)
    importances: pd.DataFrame = field(repr=False)
    evaluation: Evaluation = field(repr=False)

    def metrics(self) -> dict[str, float]:
        """The held-out `tuned_mae`, `paper_mae` and `baseline_mae`, and the `difference`."""
        mae = self.evaluation.results.set_index("predictor")["mae"]
        return {
            "tuned_mae": float(mae["tuned"]),
            "paper_mae": float(mae["paper"]),
            "baseline_mae": float(mae["mean"]),
            "difference": self.difference.mean,
            "difference_lower": self.difference.lower,
            "difference_upper": self.difference.upper,
        }


def tune(
    scores: Source,
    *,
    model: ProfileSource = None,
    search: Search | Mapping[str, Any] | None = None,
    test: Source | None = None,
    seed: int = 0,
    on_trial: Callable[[Trial], None] | None = None,
) -> Tuning:
    """Run or resume the study of one task's scores, and compare it with the paper's defaults.

    The comparison is on `test`, or else on outer folds that each get a study of their own. Studies
    are kept in the user's cache unless `search` names a storage. `on_trial` is called in this
    thread, once for each trial of the main study, including those that were already finished.
    `scores`, `model` and `seed` are as in `evaluate`.
    """
    search = Search.of(search)
    search = Search.of(dict(search, storage=search.storage or "cache"))
    table = read_for(scores, model).with_languages()
    held_out = None if test is None else read_scores(test).with_languages()
    if held_out is not None and len(held_out) < 2:
        raise InputError(f"{held_out.name} has one score, too few to measure a gain on. Add more.")
    if len(tasks := table.frame["task"].unique()) > 1:
        raise InputError(
            f"A study is for one task, and {table.name} has {len(tasks)}. "
            f"Choose one, as in --only-task {tasks[0]}."
        )
    profile = choose_profile(table, model)
    outcome = run_study(table, profile, search, seed=seed, on_trial=on_trial)
    if not outcome.trials:
        raise InputError(
            f"There is nothing to tune: {table.name} has no folds under {search.protocol}, or no "
            "setting in the search space applies to it. Try another protocol or space."
        )
    if resumed := sum(trial.resumed for trial in outcome.trials):
        logger.info("%d of the study's %d trials were already done.", resumed, len(outcome.trials))

    evaluation = evaluate(
        table,
        model=profile,
        predictors=["tuned", "paper"],
        protocols=f"{search.protocol}:{search.outer_folds}" if test is None else None,
        test=held_out,
        seed=seed,
        params={"tuned": dict(search)},
    )
    history = pd.DataFrame([asdict(trial) | trial.params for trial in outcome.trials])
    return Tuning(
        study=outcome.name,
        params=outcome.params,
        kept_defaults=outcome.kept_defaults,
        difference=tuned_minus_paper(evaluation),
        history=history.drop(columns="params"),
        importances=pd.DataFrame(
            outcome.importances().items(), columns=["parameter", "importance"]
        ),
        evaluation=evaluation,
    )


def tuned_minus_paper(evaluation: Evaluation) -> Difference:
    """The difference in error, for an evaluation of both predictors under one protocol."""
    rows = evaluation.rows[evaluation.rows["scored"]]
    tuned, paper = (rows[rows["predictor"] == name] for name in ("tuned", "paper"))
    ours, theirs = ((part["predicted"] - part["score"]).abs().to_numpy() for part in (tuned, paper))
    return difference(tuned, ours - theirs, tuned["protocol"].iloc[0])
