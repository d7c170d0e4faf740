"""The one type that carries scores."""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import NO_LANGUAGE
from perfpred.scores.mixes import spell_mix, split_mix
from perfpred.scores.rows import listed

log = logging.getLogger(__name__)

RUN = ["model", "task", "mix"]
"""The columns that name a run: one model, trained on one mix, for one task."""

CELL = [*RUN, "target"]
"""The columns that name a score, and that a query consists of."""

DECIMALS = 12
"""Scores are rounded to this many, so that 71.2% and 0.712 are the same number."""


@dataclass(frozen=True)
class Metric:
    """What a task's scores measure.

    The user's score is `offset + scale * stored`; a difference or an error needs only `scale`. A
    bounded metric is stored on 0-1: percentages have scale 100, and correlations offset -1 and
    scale 2. An unbounded one, such as perplexity, is stored from 0 up.

    `higher_is_better` is None where nothing says which way is better, so use `sign`. `chance` is
    the stored score of guessing, where the number of choices is known.
    """

    name: str = "score"
    scale: float = 1.0
    higher_is_better: bool | None = True
    bounded: bool = True
    chance: float | None = None
    offset: float = 0.0

    @property
    def sign(self) -> int:
        """1 if higher is better, -1 if lower is, and an `InputError` if that is not known."""
        if self.higher_is_better is None:
            raise InputError(
                f"The metric {self.name!r} is not one that perfpred knows. Say which way is "
                "better, with --higher-is-better or --lower-is-better when the scores are read."
            )
        return 1 if self.higher_is_better else -1

    @property
    def direction(self) -> str:
        """Which way is better, in words."""
        words = {True: "higher is better", False: "lower is better", None: "direction not known"}
        return words[self.higher_is_better]

    @property
    def span(self) -> str:
        """The range on the user's scale, in words."""
        upper = f"to {self.offset + self.scale:g}" if self.bounded else "up"
        return f"from {self.offset:g} {upper}"

    def to_user[S: (float, np.ndarray, pd.Series, pd.DataFrame)](self, stored: S) -> S:
        """Stored scores on the user's scale."""
        return self.offset + self.scale * stored

    def to_stored[S: (float, np.ndarray, pd.Series, pd.DataFrame)](self, scores: S) -> S:
        """The user's scores on the stored scale."""
        return (scores - self.offset) / self.scale


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Validated scores, one row per cell, sorted by cell. Build one with `read_scores`.

    `frame` has these columns, and is not to be changed:

    - `model`, `task`: text, empty where the source names none.
    - `mix`: pivots and amounts as `join_mix` writes them; empty for a model evaluated as it is.
    - `target`: a `Language.key`, or `NO_LANGUAGE`.
    - `score`: never missing, on the metric's stored scale, averaged over repeats.
    - `repeats`: how many scores were averaged.
    - `stderr`: the score's standard error on the same scale, missing where unknown.

    `metrics` is keyed by task. `labels` gives the user's spelling of each language key. `notes`
    say how the source was read and what was left out. `profile` names the built-in profile of the
    model, where the source is known to have one. `written` has the cells in the source's own
    order, repeats included, which is what breaks ordinal ties. `harness_tasks` has a task, a
    target and the harness's own name for the two, for all that a harness ran.
    """

    frame: pd.DataFrame = field(repr=False)
    metrics: Mapping[str, Metric]
    labels: Mapping[str, str] = field(repr=False)
    name: str = "scores"
    notes: tuple[str, ...] = ()
    profile: str | None = None
    written: pd.DataFrame | None = field(default=None, repr=False)
    harness_tasks: Sequence[Sequence[str]] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: npt.NDArray[np.integer] | npt.NDArray[np.bool_]) -> ScoreTable:
        """The table of the rows at ascending positions, or under a mask."""
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True))

    def to_user(self, stored: pd.Series, tasks: pd.Series) -> pd.Series:
        """Stored scores on the user's scale, given the task of each in the same order."""
        scales, offsets = self._per_row("scale", tasks), self._per_row("offset", tasks)
        scores = offsets + scales * stored
        return scores.mask((scales != 1) | (offsets != 0), scores.round(DECIMALS - 2))

    def with_languages(self) -> ScoreTable:
        """The table without the scores that have no language, which can only be ranked."""
        if NO_LANGUAGE not in self.labels:
            return self
        untold = (self.frame["target"] == NO_LANGUAGE).to_numpy()
        tasks, remedy = listed(self.frame["task"][untold]), "--task-name NAME=:LANGUAGE sets one."
        if untold.all():
            raise InputError(f"No score of {self.name} has a language: {tasks}. {remedy}")
        if untold.any():
            log.info("Left out, for having no language: %s. %s", tasks, remedy)
        told = self.take(~untold)
        return replace(
            told,
            metrics={task: self.metrics[task] for task in told.frame["task"].unique()},
            labels={key: label for key, label in self.labels.items() if key != NO_LANGUAGE},
        )

    def to_frame(self) -> pd.DataFrame:
        """The columns of `frame`, in the user's spelling and on the user's scale."""
        frame = self.frame
        return frame.assign(
            mix=frame["mix"].map({mix: spell_mix(mix, self.labels) for mix in self.mixes}),
            target=frame["target"].map(self.labels),
            score=self.to_user(frame["score"], frame["task"]),
            stderr=(frame["stderr"] * self._per_row("scale", frame["task"])).round(DECIMALS),
        )

    def threshold(self, value: float, tasks: Iterable[str]) -> float:
        """A threshold or floor for these tasks, turned from the user's scale to the stored one.

        It is refused if it is outside the range or plainly on another scale, and if a task's
        direction is not known.
        """
        metrics = {task: self.metrics[task] for task in tasks}
        if len({(metric.offset, metric.scale, metric.sign) for metric in metrics.values()}) > 1:
            raise InputError(
                "These tasks differ in scale or direction. Give a threshold for one task."
            )
        for task, metric in metrics.items():
            _check_threshold(value, metric, self.frame["score"][self.frame["task"] == task])
        return round(next(iter(metrics.values())).to_stored(float(value)), DECIMALS)

    def harness_names(self, cells: Iterable[tuple[str, str]]) -> tuple[str, ...]:
        """The harness's own names for those of these tasks and targets that it ran, in order."""
        order = {cell: place for place, cell in enumerate(cells)}
        found = [(order[t, key], name) for t, key, name in self.harness_tasks if (t, key) in order]
        return tuple(dict.fromkeys(name for _, name in sorted(found)))

    def _per_row(self, fact: str, tasks: pd.Series) -> np.ndarray:
        return tasks.map({t: getattr(m, fact) for t, m in self.metrics.items()}).to_numpy(float)

    @cached_property
    def targets(self) -> list[str]:
        """The keys of the evaluated languages, sorted."""
        return sorted(self.frame["target"].unique())

    @cached_property
    def mixes(self) -> dict[str, dict[str, float]]:
        """Each distinct mix, with its amount per pivot."""
        return {mix: split_mix(mix) for mix in self.frame["mix"].unique()}

    @cached_property
    def pivots(self) -> list[str]:
        """The keys of the languages that some mix has data in, sorted."""
        return sorted({pivot for mix in self.mixes.values() for pivot in mix})

    @cached_property
    def kind(self) -> Literal["models", "pivots", "mixes"]:
        """Whether runs are models as they are, single pivots of no stated size, or mixes."""
        if not self.pivots:
            return "models"
        return "mixes" if any(":" in mix for mix in self.mixes) else "pivots"

    @cached_property
    def hash(self) -> str:
        """32 hexadecimal digits that follow the content, whatever its order, layout or scale."""
        content = self.frame[CELL].assign(score=self.frame["score"].round(10))
        rows = pd.util.hash_pandas_object(content, index=False).to_numpy()
        return hashlib.sha256(rows.astype("<u8").tobytes()).hexdigest()[:32]


def _check_threshold(value: float, metric: Metric, stored: pd.Series) -> None:
    if not (np.isfinite(value) and 0 <= metric.to_stored(value) <= (metric.bounded or np.inf)):
        raise InputError(f"The scores run {metric.span}; {value:g} lies outside.")
    scores = metric.to_user(stored)
    # A fraction for percentages lies under nearly all of them, and would fit once multiplied.
    fits = metric.bounded or value * metric.scale <= 3 * scores.max()
    if metric.offset == 0 < value <= 1 < min(metric.scale, scores.quantile(0.05)) and fits:
        raise InputError(
            f"The scores run {metric.span}, and most are above {scores.quantile(0.05):.3g}. "
            f"For {value:g}, did you mean {value * metric.scale:g}?"
        )
    # An error rate has no upper limit to catch a percentage given for fractions.
    fractions = not metric.bounded and metric.scale == 1 and scores.median() <= 1
    if fractions and value > max(1, 1.5 * scores.quantile(0.95)):
        raise InputError(
            f"The scores are fractions, of {scores.min():.3g} to {scores.max():.3g}. "
            f"For {value:g}, did you mean {value / 100:g}?"
        )
