"""Run a study that survives a kill and that several workers can share.

A worker locks a trial's number, runs the trial in memory, and stores it in one transaction once it
has finished. A kill therefore leaves nothing half done and frees the lock. The number seeds the
sampler, so workers draw different trials, and a resumed study draws those of an unbroken one.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from perfpred.features import Profile
from perfpred.parallel import run_all, track_outermost
from perfpred.predictors.tuned.difference import difference
from perfpred.predictors.tuned.objective import Objective
from perfpred.predictors.tuned.search import PAPER, Range, Search, Settings, Values
from perfpred.predictors.tuned.stores import Store, open_study
from perfpred.predictors.tuned.trial import Trial
from perfpred.scores import ScoreTable
from perfpred.version import __version__

RANDOM_TRIALS = 5
FEWEST_FOR_IMPORTANCES = 4
CHECK_FACTOR = 10
"""The best trial is checked against the defaults on up to this many times the rows of a trial."""

Space = dict[str, BaseDistribution]


@dataclass(frozen=True)
class Outcome:
    """A study's trials in order, and the settings to use: the defaults unless the gain is clear."""

    name: str
    trials: list[Trial]
    params: Settings
    kept_defaults: bool
    records: list[FrozenTrial] = field(repr=False)

    def importances(self) -> dict[str, float]:
        """Each setting's share in reaching a low error, by PED-ANOVA; empty with too few trials.

        It rests on the first fold, which pruned trials have too.
        """
        trials = [
            optuna.create_trial(
                params=record.params,
                distributions=record.distributions,
                value=record.intermediate_values[1],
            )
            for record in self.records
            if record.params.keys() == self.params.keys()
        ]
        if len(trials) < FEWEST_FOR_IMPORTANCES:
            return {}
        study = optuna.create_study()
        study.add_trials(trials)
        # The usual best tenth of so few trials would be a single one.
        evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=1 / 3)
        return optuna.importance.get_param_importances(study, evaluator=evaluator)


def run_study(
    table: ScoreTable,
    profile: Profile,
    search: Search,
    *,
    seed: int,
    on_trial: Callable[[Trial], None] | None = None,
) -> Outcome:
    """Run the trials that the study lacks, and choose. `on_trial` hears of each trial once."""
    space = _space(search, table)
    defaults = {name: PAPER[name] for name in space}
    name = _name(table, profile, search, seed)
    objective = Objective(table, profile, search, rows=search.rows, seed=seed)
    if not objective.folds or not space:
        return Outcome(name, [], defaults, True, [])

    records, trials = {}, {}
    with open_study(search.storage, name) as store:
        finishing = _finish(store, search, partial(_try, objective, space, seed))
        for record, resumed in track_outermost(finishing, "Trials", total=search.trials):
            trial = _describe(record, defaults, resumed)
            records[trial.number], trials[trial.number] = record, trial
            if on_trial:
                on_trial(trial)
    numbers = sorted(trials)
    best = min((trials[n] for n in numbers), key=lambda t: (t.state == "pruned", t.mae)).params
    clear = best != defaults and _gain_is_clear(table, profile, search, best, seed)
    params = best if clear else defaults
    return Outcome(
        name, [trials[n] for n in numbers], params, not clear, [records[n] for n in numbers]
    )


def _name(table: ScoreTable, profile: Profile, search: Search, seed: int) -> str:
    """Follows all that a trial's result depends on, so that only a larger budget resumes."""
    settings = search.model_dump(include={"space", "protocol", "folds", "rows"})
    facts = json.dumps([profile.hash, settings, seed, __version__], sort_keys=True)
    return f"perfpred-{table.hash[:16]}-{hashlib.sha256(facts.encode()).hexdigest()[:12]}"


def _space(search: Search, table: ScoreTable) -> Space:
    names = [n for n in sorted(search.space) if n != "pivot_features" or table.kind == "mixes"]
    return {name: _distribution(search.space[name], type(PAPER[name])) for name in names}


def _distribution(values: Values, kind: type) -> BaseDistribution:
    if not isinstance(values, Range):
        return CategoricalDistribution([kind(value) for value in values])
    numbers = IntDistribution if kind is int else FloatDistribution
    return numbers(kind(values.low), kind(values.high), log=values.log)


def _finish(
    store: Store, search: Search, attempt: Callable[[int, list[FrozenTrial]], FrozenTrial]
) -> Iterator[tuple[FrozenTrial, bool]]:
    """Each trial, and whether it was found finished. Those that others are running come last."""
    pending = list(range(search.trials))
    for wait in (False, True):
        for number in list(pending):
            with store.lock(f"{store.study.study_name}-{number}", wait or number == 0) as held:
                if not held:
                    continue
                pending.remove(number)
                done = {_number(record): record for record in store.study.get_trials(False)}
                spent = sum(map(_seconds, done.values()))
                if not (resumed := number in done):
                    if search.time_limit and spent >= search.time_limit:
                        continue
                    done[number] = attempt(number, list(done.values()))
                    store.study.add_trial(done[number])
            yield done[number], resumed


def _try(
    objective: Objective, space: Space, seed: int, number: int, earlier: list[FrozenTrial]
) -> FrozenTrial:
    """Draw settings in the light of the earlier trials, and measure them fold by fold."""
    draws = int(np.random.SeedSequence([seed, number]).generate_state(1)[0])
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=draws),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=1),
    )
    study.add_trials(earlier)
    if number == 0:
        # Optuna cannot record a default that lies outside the space; it applies all the same.
        space = {name: values for name, values in space.items() if _holds(values, PAPER[name])}
        study.enqueue_trial({name: PAPER[name] for name in space})
    trial = study.ask(space)
    trial.set_user_attr("number", number)
    errors = np.empty(0)
    for step, fold in enumerate(objective.folds, 1):
        errors = np.r_[errors, objective.errors(trial.params, fold)]
        trial.report(objective.mae(errors), step)
        if step < len(objective.folds) and trial.should_prune():
            return study.tell(trial, state=TrialState.PRUNED)
    return study.tell(trial, objective.mae(errors))


def _holds(values: BaseDistribution, value: float) -> bool:
    if isinstance(values, IntDistribution | FloatDistribution):
        return values.low <= value <= values.high
    return isinstance(values, CategoricalDistribution) and value in values.choices


def _gain_is_clear(
    table: ScoreTable, profile: Profile, search: Search, best: Settings, seed: int
) -> bool:
    """Whether `best` beats the defaults beyond chance, on more rows and newly dealt folds."""
    check = Objective(table, profile, search, rows=CHECK_FACTOR * search.rows, seed=seed + 1)
    if not check.folds:
        return False
    gaps = run_all(
        lambda fold: check.errors(best, fold) - check.errors({}, fold),
        check.folds,
        "Checking the best trial",
    )
    return difference(check.cells, np.concatenate(gaps), search.protocol).upper < 0


def _describe(record: FrozenTrial, defaults: Settings, resumed: bool) -> Trial:
    return Trial(
        number=_number(record),
        state="pruned" if record.state == TrialState.PRUNED else "complete",
        mae=record.intermediate_values[max(record.intermediate_values)],
        params=defaults | record.params,
        seconds=_seconds(record),
        resumed=resumed,
    )


def _number(record: FrozenTrial) -> int:
    """Optuna's own numbers follow the order of finishing."""
    return record.user_attrs["number"]


def _seconds(record: FrozenTrial) -> float:
    return record.duration.total_seconds() if record.duration else 0.0
