"""Train a predictor, and ask it questions in the user's own spelling and scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.features import Profile
from perfpred.languages import find_key
from perfpred.predictors.base import Predictor
from perfpred.predictors.models import ProfileSource, check_saved_profile, choose_profile, read_for
from perfpred.predictors.questions import align, select_runs, tabulate_questions, with_defaults
from perfpred.predictors.registry import make_predictor
from perfpred.predictors.storage import is_saved, load_predictor, save_predictor
from perfpred.scores import ScoreTable, Source, read_queries


@dataclass(frozen=True)
class TrainedPredictor:
    """A fitted predictor, as `train` and `load` return it."""

    predictor: Predictor

    @property
    def table(self) -> ScoreTable:
        """The scores that it learned from."""
        return self.predictor.table

    @property
    def profile(self) -> Profile:
        """The model's profile."""
        return self.predictor.profile

    def predict(
        self,
        targets: str | Sequence[str],
        *,
        mix: str | Mapping[str, float] | None = None,
        model: str | None = None,
        task: str | None = None,
        coverage: float = 0.9,
        threshold: float | None = None,
    ) -> pd.DataFrame:
        """Predict the `targets`, with `coverage` and `threshold` as in `predict_queries`.

        Without `model` or `task`, each of the table's is predicted; for a named model, even the
        tasks that it never ran. Without `mix`, English alone serves if the table has it, and
        otherwise the table's best mix; the result shows which.
        """
        questions = tabulate_questions(self.table, targets, mix=mix, model=model, task=task)
        return self.predict_queries(questions, coverage=coverage, threshold=threshold)

    def predict_queries(
        self,
        queries: str | Path | pd.DataFrame,
        *,
        model: str | None = None,
        task: str | None = None,
        coverage: float = 0.9,
        threshold: float | None = None,
    ) -> pd.DataFrame:
        """The rows of `queries`, the long form without scores, with their predictions.

        The added columns are `predicted`, `lower` and `upper`, on the scale of the training file,
        and `basis`. A `threshold` on that scale adds the `probability` of a score at least that
        good, and a `verdict`: likely, unlikely or test first. `model` and `task` serve the rows
        that name none. `coverage` is the share of scores that the intervals should hold.
        """
        asked = read_queries(queries, known=self.table.labels)
        cells = align(self.table, with_defaults(self.table, asked.cells, model, task))
        bar = None if threshold is None else self.table.threshold(threshold, cells["task"].unique())
        answers = self.predictor.predict(cells, coverage=coverage, threshold=bar)
        for column in ("predicted", "lower", "upper"):
            answers[column] = self.table.to_user(answers[column], cells["task"])
        answers = answers.drop(columns="spread").set_axis(asked.frame.index)
        return asked.frame.assign(**dict(answers.items()))

    def predict_cells(
        self, cells: pd.DataFrame, *, coverage: float | None = 0.9, threshold: float | None = None
    ) -> pd.DataFrame:
        """`Predictor.predict` on checked cells: in language keys, and on the 0-1 scale."""
        return self.predictor.predict(
            align(self.table, cells), coverage=coverage, threshold=threshold
        )

    def explain(
        self, target: str, *, model: str | None = None, task: str | None = None
    ) -> pd.DataFrame:
        """The known languages from which `auto` infers the level of a language with no score.

        Each has its mean score, `level`, and its `weight` in that inference, heaviest first.
        `prior` is the share of the answer that comes from the prior, the same in every row.
        `target` is the language; `model` and `task` choose where the table has several.
        """
        runs = select_runs(self.table, model, task)
        found = self.predictor.explain(runs, find_key(target, self.table.labels))
        found["level"] = self.table.metrics[runs["task"].iloc[0]].to_user(found["level"])
        return found.assign(target=found["target"].map(self.table.labels))

    def covariance(
        self,
        keys: Sequence[str],
        *,
        model: str | None = None,
        task: str | None = None,
        new_model: bool = False,
    ) -> pd.DataFrame:
        """How the errors in these languages' levels move together, on the 0-1 scale.

        With `new_model`, how the scores of a run that has none yet vary together instead.
        """
        runs = select_runs(self.table, model, task)
        found = self.predictor.covariance(runs, keys, new_model=new_model)
        return pd.DataFrame(found, list(keys), list(keys))

    def importances(self) -> pd.DataFrame:
        """Columns `feature`, `group` and `importance`, which sums to 1."""
        return self.predictor.importances()

    def save(self, folder: str | Path) -> None:
        """Write a `folder` that `load` opens, here or on another machine."""
        save_predictor(self.predictor, folder)


type PredictorSource = TrainedPredictor | Source
"""A predictor, the folder of a saved one, or scores."""


def train(
    scores: Source,
    *,
    predictor: str = "auto",
    model: ProfileSource = None,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
    queries: pd.DataFrame | None = None,
) -> TrainedPredictor:
    """Fit the named `predictor` to all the `scores`, with a `seed` and its own `params`.

    `model` names the model whose profile serves; the scores of any others are learned from too.
    `queries` are checked cells, if it is known what will be asked: see `Predictor.fit`.
    """
    table = read_for(scores, model).with_languages()
    unfitted = make_predictor(predictor, choose_profile(table, model), seed=seed, **params or {})
    return TrainedPredictor(unfitted.fit(table, queries))


def open_predictor(
    source: PredictorSource, *, model: ProfileSource = None, **reading: Any
) -> TrainedPredictor:
    """The predictor itself, the one saved in a folder, or `auto` on scores.

    From scores, each kind of query is fitted when it is first asked. `source` is any of the three,
    `model` is as in `train`, and `reading` is for `read_scores`.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    ready = [each for each in sources if isinstance(each, TrainedPredictor) or is_saved(each)]
    if not ready:
        table = read_for(sources, model, **reading)
        return train(table, model=model, queries=table.frame.head(0))
    if len(sources) > 1 or reading:
        raise InputError(
            "A saved predictor takes no further scores and no reading options. "
            "Give it alone, or give the scores that it was trained on in its place."
        )
    trained = ready[0] if isinstance(ready[0], TrainedPredictor) else load(str(ready[0]))
    check_saved_profile(trained.table, trained.profile, model)
    return trained


def load(folder: str | Path) -> TrainedPredictor:
    """Open the predictor saved in `folder`, fitting it again if its method has changed."""
    return TrainedPredictor(load_predictor(folder))
