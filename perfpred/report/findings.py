"""Work out everything that a report shows."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from perfpred import planning
from perfpred.errors import InputError
from perfpred.planning import PivotRanking, Plan
from perfpred.planning.arguments import parse_languages
from perfpred.predictors import ProfileSource, TrainedPredictor, read_for, train
from perfpred.predictors.models import singled_out
from perfpred.ranking import Ranking, rank
from perfpred.report import listing
from perfpred.report.answer import About, Pick, best_rows, picks, subject_of
from perfpred.report.trust import Trust, judge, judge_smaller
from perfpred.scores import Source

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Findings:
    """What a report says.

    `scores` is as `list_scores` gives it, and `answer` has the `best_rows` of those that
    the page is `about`. `picks` are what to evaluate next.
    `warnings` name the predictions that `trust` does not speak for, and `notes` what is absent.
    """

    trained: TrainedPredictor = field(repr=False)
    answer: pd.DataFrame = field(repr=False)
    picks: Sequence[Pick] = field(repr=False)
    trust: Sequence[Trust] = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    plan: Plan | PivotRanking | None = field(repr=False)
    ranking: Ranking | None = field(repr=False)
    threshold: float | None
    coverage: float
    about: About
    warnings: Sequence[str]
    notes: Sequence[str]


def gather(
    scores: Source | TrainedPredictor,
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
    """Predict, plan, rank and test. What a mistake in the options can stop comes first."""
    if budget is not None and plan is not None:
        raise InputError("Give a budget to plan for, or a finished plan, but not both.")
    if budget is not None and not targets:
        raise InputError("A budget needs the languages that it should serve. Add --targets sw,te.")
    if isinstance(scores, TrainedPredictor):
        whole, trained = scores.table, scores
    else:
        whole = read_for(scores, model)
        lazily = whole.frame.head(0)
        trained = train(whole, predictor=predictor, model=model, seed=seed, queries=lazily)
    table, notes = trained.table, []
    wanted = parse_languages(table, targets, "targets") if targets else listing.widely_spoken(table)
    subject = str(model) if singled_out(table, model) else None
    runs, spellings = listing.runs_at(table, model=subject, mix=mix)
    if budget is not None and len(runs) > 1:
        raise InputError("A plan is for one model and task. Use --model and --only-task.")

    languages = listing.with_others(table, wanted)
    shown = runs.head(max(listing.MOST_CELLS // len(languages), 1))
    if len(shown) < len(runs):
        notes.append(
            f"The page lists {len(shown):,} of {len(runs):,} models and tasks. "
            "Choose others with --only-model or --only-task."
        )
    listed = listing.list_scores(
        trained, shown, languages, spellings, coverage=coverage, threshold=threshold
    )
    about, rows = subject_of(listed, wanted, named=bool(targets))
    answer = best_rows(table, rows)
    predicted = listed.assign(leading=listed.index.isin(answer.index))

    choice_of_pivot = table.kind == "pivots" and len(table.mixes) > 1 and len(runs) == 1
    if targets and plan is None and (budget is not None or choice_of_pivot):
        current = mix if table.kind == "mixes" else None
        plan = planning.plan(
            trained, targets, budget=budget, mix=current, model=subject, coverage=coverage
        )
    if isinstance(plan, Plan) and plan.add and len(runs) == 1:
        bought, spellings = listing.runs_at(table, model=subject, mix=plan.mix)
        planned = parse_languages(table, list(plan.targets["target"]), "targets")
        after = listing.list_scores(
            trained, bought, planned, spellings, coverage=coverage, threshold=None
        )
        predicted = pd.concat([predicted, after.assign(leading=True)], ignore_index=True)
    ranking = None
    if table.frame["model"].nunique() > 1:
        try:
            ranking = rank(whole, seed=seed)
        except InputError as error:
            notes.append(f"The models could not be ranked. {error}")
    try:
        picked = list(picks(trained, answer))
    except InputError as error:
        picked = []
        notes.append(f"The tests were not put in order. {error}")
    for note in notes:
        logger.info(note)

    return Findings(
        trained=trained,
        answer=answer,
        picks=picked,
        trust=[*judge(trained, predicted), *judge_smaller(trained, listed, coverage=coverage)],
        scores=listed,
        plan=plan,
        ranking=ranking,
        threshold=threshold,
        coverage=coverage,
        about=about,
        warnings=listing.untested(predicted[predicted["leading"]], trained),
        notes=notes,
    )
