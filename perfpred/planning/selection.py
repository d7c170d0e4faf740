"""Which languages to evaluate next."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import Language
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.design import Design
from perfpred.planning.result import NextLanguages
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.predictors.questions import only, select_runs
from perfpred.prior import usual_targets
from perfpred.scores import ScoreTable

MOST_LANGUAGES, USUAL_TARGETS = 3000, 120


def next_languages(
    predictor: PredictorSource,
    targets: Languages | None = None,
    *,
    k: int = 5,
    candidates: Languages | None = None,
    costs: PerLanguage = None,
    budget: float | None = None,
    weights: PerLanguage = None,
    new_model: bool | None = None,
    model: str | None = None,
    task: str | None = None,
) -> NextLanguages:
    """The set of at most `k` languages whose scores would say most about the targets.

    `targets` default to the table's or, for a lone run, to the languages that public benchmarks
    test most. `candidates` default to the targets and the table's languages.
    With `costs`, languages are picked by what they say per cost, within the `budget` if there is
    one. `new_model` asks about a model, or a run, that has no scores yet. It is the default
    for a table of several models when no `model` is named, and whenever no targets are.
    """
    trained = open_predictor(predictor, model=model)
    table = trained.table
    if k < 1:
        raise InputError(f"Ask for at least one language, not {k}.")
    arguments.check_budget(budget)
    runs = select_runs(table, model, task)
    task = only("task", runs["task"])
    by_model = len(table.mixes) == 1
    if new_model is None:
        new_model = len(runs) > 1 if by_model else targets is None
    model = None if by_model and new_model else only("model", runs["model"])

    rows = table.frame[table.frame["task"] == task]
    measured = {key: table.labels[key] for key in sorted(rows["target"].unique())}
    if targets is None and by_model and not new_model:
        targets = [key for key in usual_targets(USUAL_TARGETS) if key not in measured]
    wanted = measured if targets is None else parse_languages(table, targets, "targets")
    offered = measured | wanted
    if candidates is not None:
        offered = parse_languages(table, candidates, "candidates")
    labels = wanted | offered
    keys = pd.Index(labels)
    if len(keys) > MOST_LANGUAGES:
        raise InputError(
            f"{len(keys):,} targets and candidates are past the limit of {MOST_LANGUAGES:,}. "
            "Name fewer with --targets and --candidates."
        )
    shares = arguments.parse_weights(table, weights, list(wanted))
    prices = arguments.parse_costs(table, costs, list(labels | measured))[: len(keys)]
    covariance = trained.covariance(list(keys), model=model, task=task, new_model=new_model)
    design = Design(covariance.to_numpy(), np.pad(shares, (0, len(keys) - len(shares))), prices)
    chosen = design.choose(keys.isin(offered), k, np.inf if budget is None else budget)

    scale = table.metrics[task].scale
    variances = design.variances(chosen)[:, : len(wanted)]
    overall = np.sqrt(variances @ shares) * scale
    steps = pd.DataFrame(
        {
            "language": [labels[key] for key in keys[chosen]],
            "name": [Language.from_key(key).name for key in keys[chosen]],
            "cost": prices[chosen],
            "uncertainty": overall[1:],
        }
    )
    picked = [(task, key) for key in keys[chosen]]
    before, after = np.sqrt(variances[[0, -1]]) * scale
    return NextLanguages(
        summary=_summary(list(steps["language"]), overall, new_model=new_model),
        notes=tuple(_notes(len(chosen), k, new_model=new_model)) + without_names(table, picked),
        languages=tuple(steps["language"]),
        cost=float(prices[chosen].sum()),
        before=float(overall[0]),
        after=float(overall[-1]),
        new_model=new_model,
        harness_tasks=table.harness_names(picked),
        steps=steps,
        targets=pd.DataFrame(
            {"target": wanted.values(), "weight": shares, "before": before, "after": after}
        ),
    )


def without_names(table: ScoreTable, picked: list[tuple[str, str]]) -> tuple[str, ...]:
    """A note on the picks that a list of harness tasks lacks, if there is such a list."""
    lacking = [(task, key) for task, key in picked if not table.harness_names([(task, key)])]
    if len(lacking) in (0, len(picked)):
        return ()
    cells = ", ".join(f"{task} in {table.labels.get(key, key)}" for task, key in lacking)
    return (f"Not among the harness's tasks, since none of its files has them: {cells}.",)


def _summary(languages: list[str], overall: np.ndarray, *, new_model: bool) -> str:
    if not languages:
        return "Evaluate nothing: no affordable candidate would say more about the targets."
    return (
        f"Evaluate {'the new model on ' * new_model}{', '.join(languages)}. The uncertainty about "
        f"the targets should fall from {overall[0]:.3g} to {overall[-1]:.3g}."
    )


def _notes(found: int, asked: int, *, new_model: bool) -> Iterator[str]:
    if found < asked:
        yield f"Only {found} of {asked}: the other candidates add nothing or cost too much."
    if not found and not new_model:
        yield "For a model or run that has no scores yet, use --new-model."
