"""The paper's predictor, with a study per task inside the training table."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import pandas as pd

from perfpred.features import Profile
from perfpred.predictors.base import Estimate, Predictor, State
from perfpred.predictors.basis import Kind
from perfpred.predictors.paper import Paper
from perfpred.predictors.tuned.search import Search, Settings
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import ScoreMatrix
lazy from perfpred.predictors.tuned.study import run_study


class Tuned(Predictor):
    """`Paper` with the settings that a study finds clearly better than the defaults, if any.

    The keywords are the fields of `Search`; with no `storage`, studies stay in memory. A task that
    has its settings in `chosen` needs no study.
    """

    name = "tuned"

    def __init__(
        self,
        profile: Profile,
        *,
        seed: int = 0,
        chosen: Mapping[str, Settings] | None = None,
        **search: Any,
    ) -> None:
        super().__init__(profile, seed=seed)
        self.search = Search.of(search)
        self._chosen = dict(chosen or {})

    @property
    def params(self) -> dict[str, Any]:
        return {**self.search.model_dump(mode="json"), "chosen": self._chosen}

    @property
    def settings(self) -> dict[str, Settings]:
        """The keywords of `Paper` that each task was fitted with."""
        return {task: paper.params for task, paper in self._papers.items()}

    def importances(self) -> pd.DataFrame:
        """The mean of the tasks' importances."""
        found = pd.concat(paper.importances() for paper in self._papers.values())
        found["importance"] /= len(self._papers)
        return found.groupby(["feature", "group"], sort=False, as_index=False).sum()

    def state(self) -> State:
        return {
            str(number): {"settings": paper.params, "fitted": paper.state()}
            for number, paper in enumerate(self._papers.values())
        }

    def restore(self, table: ScoreTable, state: Mapping[str, Any]) -> Self:
        super().restore(table, state)
        self._papers = {}
        for number, (task, scores) in enumerate(_by_task(table)):
            saved = state[str(number)]
            self._papers[task] = self._paper(saved["settings"]).restore(scores, saved["fitted"])
        return self

    def _fit(self) -> None:
        self._papers = {
            task: self._paper(self._choose(task, scores)).fit(scores)
            for task, scores in _by_task(self.table)
        }

    def _choose(self, task: str, scores: ScoreTable) -> Settings:
        if task in self._chosen:
            return self._chosen[task]
        return run_study(scores, self.profile, self.search, seed=self.seed).params

    def _paper(self, settings: Settings) -> Paper:
        return Paper(self.profile, seed=self.seed, **settings)

    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        answers = self._papers[cells["task"].iloc[0]].predict(cells, coverage=None)
        return Estimate(answers["predicted"].to_numpy())

    def _clone(self) -> Predictor:
        return Tuned(self.profile, seed=self.seed, chosen=self.settings)


def _by_task(table: ScoreTable) -> Iterator[tuple[str, ScoreTable]]:
    for task, rows in sorted(table.frame.groupby("task").indices.items()):
        yield task, table.take(rows)
