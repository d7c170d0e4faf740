"""Work out everything that a report shows."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from perfpred import planning
from perfpred.errors import InputError
from perfpred.evaluation import Evaluation, evaluate
from perfpred.planning import PivotRanking, Plan
from perfpred.planning.arguments import parse_languages
from perfpred.predictors import ProfileSource, read_for, train
from perfpred.predictors.models import singled_out
from perfpred.predictors.questions import select_runs
from perfpred.ranking import Ranking, rank
from perfpred.report.listing import list_scores, untested, widely_spoken
from perfpred.report.trust import RIVAL, Trust, judge, protocols_for
from perfpred.scores import Source

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Findings:
    """What a report says. `scores` is as `list_scores` gives it, and `notes` tell what is absent.

    `suggested` counts the widely spoken languages that stand in when no targets were named.
    `warnings` name the predictions that `trust` does not speak for.
    """

    predictor: str
    trust: Sequence[Trust]
    evaluation: Evaluation = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    importances: pd.DataFrame = field(repr=False)
    plan: Plan | PivotRanking | None = field(repr=False)
    ranking: Ranking | None = field(repr=False)
    threshold: float | None
    suggested: int
    warnings: Sequence[str]
    notes: Sequence[str]


def gather(
    scores: Source,
    *,
    model: ProfileSource,
    predictor: str,
    targets: str | Sequence[str] | None,
    mix: str | Mapping[str, float] | None,
    threshold: float | None,
    budget: float | None,
    plan: Plan | PivotRanking | None,
    coverage: float,
    seed: int,
) -> Findings:
    """Predict, plan, rank and evaluate. The slowest comes last, so that mistakes show early."""
    if budget is not None and plan is not None:
        raise InputError("Give a budget to plan for, or a finished plan, but not both.")
    if budget is not None and not targets:
        raise InputError("A budget needs the languages that it should serve. Add --targets sw,te.")
    whole = read_for(scores, model)
    table = whole.with_languages()
    wanted = parse_languages(table, targets, "targets") if targets else widely_spoken(table)
    trained = train(table, predictor=predictor, model=model, seed=seed, queries=table.frame)
    subject = str(model) if singled_out(table, model) else None
    listed = list_scores(
        trained, wanted, model=subject, mix=mix, coverage=coverage, threshold=threshold
    )

    notes = []
    runs = len(scored := select_runs(table, subject, None))
    if len(table.mixes) == 1:
        runs = scored["model"].nunique() * table.frame["task"].nunique()
    shown = len(listed[["model", "task"]].drop_duplicates())
    if shown < runs:
        notes.append(
            f"The table of scores lists {shown:,} of {runs:,} models and tasks. "
            "Choose others with --only-model or --only-task."
        )
    choice_of_pivot = table.kind == "pivots" and len(table.mixes) > 1 and runs == 1
    if budget is not None and runs > 1:
        raise InputError("A plan is for one model and task. Use --model and --only-task.")
    if targets and plan is None and (budget is not None or choice_of_pivot):
        current = mix if table.kind == "mixes" else None
        plan = planning.plan(
            trained, targets, budget=budget, mix=current, model=subject, coverage=coverage
        )
    ranking = None
    if table.frame["model"].nunique() > 1:
        try:
            ranking = rank(whole, seed=seed)
        except InputError as error:
            notes.append(f"`perfpred rank` could not rank the models. {error}")
    for note in notes:
        logger.info(note)

    evaluation = evaluate(
        table,
        model=trained.profile,
        predictors=[predictor, RIVAL],
        protocols=protocols_for(table),
        coverage=coverage,
        seed=seed,
    )
    return Findings(
        predictor=predictor,
        trust=judge(evaluation, predictor),
        evaluation=evaluation,
        scores=listed,
        importances=trained.importances(),
        plan=plan,
        ranking=ranking,
        threshold=threshold,
        suggested=0 if targets else len(wanted),
        warnings=untested(listed, trained),
        notes=notes,
    )
