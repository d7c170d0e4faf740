"""Fit predictors fold by fold, and collect what they predict for the held-out scores."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.evaluation.result import BASELINE, TEST, Evaluation
from perfpred.features import Profile
from perfpred.parallel import run_all
from perfpred.predictors import Predictor, ProfileSource, choose_profile, make_predictor, read_for
from perfpred.predictors.models import singled_out
from perfpred.predictors.questions import align
from perfpred.prior import prior_hash, recognise
from perfpred.protocols import SMALL_TABLE, Fold, parse_protocol, split
from perfpred.scores import CELL, RUN, ScoreTable, Source, read_scores
from perfpred.scores.matrix import ScoreMatrices, has_own_data
from perfpred.scores.rows import listed
from perfpred.version import __version__

logger = logging.getLogger(__name__)

DEFAULT_PREDICTORS = ("auto", "paper")
STRICT = ("e2", "e2-sample", "smaller")
"""Protocols whose error is on the rows with no data in the held-out language."""

SAMPLED, ENOUGH_CELLS, ENOUGH_TARGETS = ("e1", "e2"), 15_000, 300
"""Unless they were named, these protocols stop at the fold by which this much is held out."""


def default_protocols(table: ScoreTable) -> list[str]:
    """The questions that a table of this kind is asked."""
    if table.kind == "mixes" and len(table.mixes) > 1:
        return ["e1", "mixes", "e2", "smaller"]
    # On one row `e1` repeats `e2`, unless a mix bars its own languages from `e2`.
    one_row = table.kind != "mixes" and len(table.frame[RUN].drop_duplicates()) == 1
    return ["e2", "smaller"] if one_row else ["e1", "e2", "smaller"]


def evaluate(
    scores: Source,
    *,
    model: ProfileSource = None,
    predictors: str | Sequence[str] = DEFAULT_PREDICTORS,
    protocols: str | Sequence[str] | None = None,
    test: Source | None = None,
    coverage: float = 0.9,
    seed: int = 0,
    params: Mapping[str, Mapping[str, Any]] | None = None,
) -> Evaluation:
    """Measure predictors, and the mean baseline, on the same folds.

    `predictors` and `protocols` are names; the table decides the default protocols. `coverage` is
    the intervals' level, and `seed` deals the folds and seeds the fits.

    `test` is an official split to predict from all of `scores`; with it, only the protocols that
    are named also run. `params` holds keywords per predictor. If `model` is one of several, all
    are learned from, and the errors are its own. On a table of very many languages, `e1` and `e2`
    run only their first folds unless they are named.
    """
    table = read_for(scores, model).with_languages()
    if len({table.metrics[task].bounded for task in table.frame["task"].unique()}) > 1:
        raise InputError(
            f"{table.name} has tasks scored on 0-1 beside tasks with no upper bound, and their "
            "errors cannot be averaged. Choose tasks with --only-task."
        )
    profile = choose_profile(table, model)
    names = list(dict.fromkeys([*_listed(predictors), BASELINE]))
    keywords, seen = _without_leaks(table, params or {}) if "auto" in names else (params or {}, [])
    recipes = [_Recipe(name, profile, seed, keywords.get(name, {})) for name in names]
    settings = {recipe.name: recipe.make().params for recipe in recipes}
    asked = _listed(protocols or ([] if test is not None else default_protocols(table)))
    splits = {protocol: split(table, protocol, seed=seed) for protocol in asked}
    models = singled_out(table, model)

    folds, shortened, skipped = {}, {}, []
    for protocol, found in splits.items():
        skipped += [(protocol, table.labels[key], why) for key, why in found.skipped.items()]
        if not found.folds:
            skipped.append((protocol, "", "the table is too small"))
            continue
        sampled = protocol in SAMPLED and not protocols and not models
        folds[protocol] = _enough(table, found.folds) if sampled else found.folds
        if len(folds[protocol]) < len(found.folds):
            shortened[protocol] = f"{len(folds[protocol])} of {len(found.folds)}"
            logger.info(
                "%s runs %s folds, enough to measure its error. --protocol %s runs them all.",
                *(protocol, shortened[protocol], protocol),
            )
    parts = _cross_validate(table, recipes, folds, coverage)
    signature = {
        "data": table.hash,
        "profile": profile.name,
        "profile_hash": profile.hash,
        "prior": prior_hash(),
        "prior_has_seen": seen,
        "protocols": asked,
        "predictors": settings,
        "coverage": coverage,
        "seed": seed,
        "version": __version__,
    }
    if shortened:
        signature["folds_run"] = shortened
    if test is not None:
        held_out = read_scores(test).with_languages()
        joined, fold = _join(table, held_out)
        parts += _cross_validate(joined, recipes, {TEST: [fold]}, coverage)
        signature["test"] = held_out.hash
        table = replace(table, labels=joined.labels)
    if models:
        logger.info("The errors are those on the scores of %s.", ", ".join(models))
        signature["models"] = models
        parts, missed = _of_models(parts, models)
        skipped += [(protocol, "", f"it reaches no score of {models[0]}") for protocol in missed]
    for protocol, language, why in skipped:
        logger.info("%s cannot hold out %s: %s.", protocol, language or "anything", why)
    if not parts:
        raise InputError(f"{table.name} cannot be evaluated with {', '.join(asked)}: {why}.")
    reasons = pd.DataFrame(skipped, columns=["protocol", "language", "reason"])
    return Evaluation(table, profile, pd.concat(parts, ignore_index=True), reasons, signature)


@dataclass(frozen=True)
class _Recipe:
    name: str
    profile: Profile
    seed: int
    params: Mapping[str, Any]

    def make(self) -> Predictor:
        return make_predictor(self.name, self.profile, seed=self.seed, **self.params)


def _without_leaks(
    table: ScoreTable, params: Mapping[str, Mapping[str, Any]]
) -> tuple[Mapping[str, Mapping[str, Any]], list[str]]:
    """`params` with a prior that lacks the table's source, and any sources that it still has.

    The whole table is looked at, since a fold may have too few scores to be recognised by.
    """
    found = recognise(ScoreMatrices(table))
    if not found:
        return params, []
    auto = {"seen": {task: sources[0] for task, sources in found.items()}, **params.get("auto", {})}
    if lacking := sorted(set(auto["seen"].values())):
        logger.info("The prior learned from %s, so one without it serves.", " and ".join(lacking))
    kept = {s for task, sources in found.items() for s in sources if s != auto["seen"].get(task)}
    if kept:
        logger.warning(
            "The prior has seen scores from %s, which flatters auto.", listed(sorted(kept))
        )
    return {**params, "auto": auto}, sorted(kept)


def _listed(names: str | Sequence[str]) -> list[str]:
    parts = [names] if isinstance(names, str) else names
    stripped = (name.strip().lower() for part in parts for name in part.split(","))
    return list(dict.fromkeys(filter(None, stripped)))


def _of_models(
    parts: list[pd.DataFrame], models: list[str]
) -> tuple[list[pd.DataFrame], list[str]]:
    """These models' rows of each part, and the protocols that scored none of them."""
    kept, missed = [], []
    for rows in parts:
        own = rows["model"].isin(models)
        if (own & rows["scored"]).any():
            kept.append(rows[own])
        else:
            missed.append(rows["protocol"].iloc[0])
    return kept, list(dict.fromkeys(missed))


def _join(table: ScoreTable, test: ScoreTable) -> tuple[ScoreTable, Fold]:
    """Both tables as one, and the fold that holds out the second and any repeat of its cells."""
    try:
        cells = align(table, test.frame[CELL])
    except InputError as error:
        raise InputError(f"The test file {test.name} does not fit {table.name}. {error}") from None
    repeated = pd.MultiIndex.from_frame(table.frame[CELL]).isin(pd.MultiIndex.from_frame(cells))
    if repeated.all():
        raise InputError(f"Every score in {table.name} is in the test file too. Use a real split.")
    if repeated.any():
        logger.warning(
            "%d cells are in the test file too, and left out of training.", repeated.sum()
        )
    frame = pd.concat([table.frame, test.frame.assign(**dict(cells.items()))], ignore_index=True)
    joined = replace(table, frame=frame, labels={**test.labels, **table.labels})
    return joined, Fold(np.arange(len(table), len(frame)), np.flatnonzero(repeated))


def _enough(table: ScoreTable, folds: Sequence[Fold]) -> Sequence[Fold]:
    """The first folds, which are a random sample of the cells or languages."""
    target, cells = pd.factorize(table.frame["target"])[0], 0
    reached = np.zeros(len(table.targets), bool)
    for count, fold in enumerate(folds, 1):
        cells += len(fold.test)
        reached[target[fold.test]] = True
        if cells >= ENOUGH_CELLS and reached.sum() >= ENOUGH_TARGETS:
            return folds[:count]
    return folds


def _cross_validate(
    table: ScoreTable,
    recipes: Sequence[_Recipe],
    folds: Mapping[str, Sequence[Fold]],
    coverage: float,
) -> list[pd.DataFrame]:
    """The rows of each protocol and predictor. Their folds share one queue, so no core waits."""
    validations = [
        _Validation(table, recipe, protocol, some, coverage)
        for protocol, some in folds.items()
        for recipe in recipes
    ]
    jobs = [job for validation in validations for job in validation.jobs]
    done = iter(run_all(call, jobs, "Folds"))
    return [each.rows(list(islice(done, len(each.jobs)))) for each in validations]


class _Validation:
    """One predictor under one protocol: a job per fold, or none if it has a quicker way."""

    def __init__(
        self,
        table: ScoreTable,
        recipe: _Recipe,
        protocol: str,
        folds: Sequence[Fold],
        coverage: float,
    ) -> None:
        self._labels = {"predictor": recipe.name, "protocol": protocol}
        self._name = TEST if protocol == TEST else parse_protocol(protocol)[0]
        self._one_at_a_time = self._name == "e1" and len(folds) == len(table)
        self._found: list[pd.DataFrame] = []
        predictor = recipe.make()
        level = coverage if predictor.calibrates_itself else None
        quick = self._one_at_a_time and len(table) > SMALL_TABLE
        if quick and (answers := predictor.leave_one_out(table, coverage=level)) is not None:
            rows = pd.concat([table.frame[[*CELL, "score"]], answers], axis=1)
            self._found, folds = [rows.assign(held_out=True)], []
        work = partial(_predict_fold, table, recipe, level, self._name.startswith("e2"))
        self.jobs = [partial(work, fold) for fold in folds]

    def rows(self, done: list[pd.DataFrame]) -> pd.DataFrame:
        """The rows of an `Evaluation`, from the results of the `jobs`."""
        found = self._found or done
        rows = pd.concat(found, keys=range(len(found)), names=["fold"]).reset_index("fold")
        if self._one_at_a_time:
            rows["fold"] = 0  # Pairs for the relative evaluation come from one fold.
        scored = rows["held_out"].to_numpy()
        if self._name in STRICT:
            scored = scored & ~has_own_data(rows)
        return rows.assign(**self._labels, scored=scored)


def _predict_fold(
    table: ScoreTable, recipe: _Recipe, coverage: float | None, with_rivals: bool, fold: Fold
) -> pd.DataFrame:
    """The fold's held-out rows, and perhaps two other targets of each run to compare with."""
    train, test = table.take(fold.train(len(table))), table.frame.iloc[fold.test]
    predictor = recipe.make().fit(train, test[CELL])

    def answer(rows: pd.DataFrame, level: float | None, held_out: bool) -> pd.DataFrame:
        rows = rows[[*CELL, "score"]].reset_index(drop=True)
        answers = predictor.predict(rows[CELL], coverage=level)
        return pd.concat([rows, answers], axis=1).assign(held_out=held_out)

    parts = [answer(test, coverage, True)]
    if with_rivals:
        rivals = train.frame[[*CELL, "score"]].merge(test[RUN].drop_duplicates())
        rivals = rivals.sample(frac=1, random_state=recipe.seed).groupby(RUN).head(2)
        parts += [answer(rivals, None, False)] if len(rivals) else []
    means = train.frame.groupby("target")["score"].mean()
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(language_mean=rows["target"].map(means).astype(float).fillna(means.mean()))
