"""Predict a language that is new to a task from its scores in the table's other tasks."""

import heapq

import numpy as np
import pandas as pd

from perfpred.predictors.auto.cokriging import Guide, Term, cokrige
from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.data import FEWEST_SHARED, MOST_RELATED
from perfpred.predictors.auto.gaussian import spaced, squared_distances
from perfpred.predictors.auto.link import Link
from perfpred.predictors.auto.signals import standardised_signals
from perfpred.predictors.auto.similarity import mean_similarity
from perfpred.scores.matrix import Floats, ScoreMatrix, without_variety

MOST_LANGUAGES = 200
"""How many of a task's languages are learned from; those that other tasks have come first."""

GAP_NOISE = 0.5
"""Of a guide's scores, beside kernels of variance 1, when languages that it lacks are filled."""


class LikeLanguages(Component):
    """A process over the task's languages, with the other tasks as guides to every run."""

    name = "like languages"
    kinds = (Kind.NEW_TO_TASK,)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        matrix, block = data.dense.matrix, block.moved(data.matrix, data.dense.matrix)
        columns = _chosen(matrix.elsewhere(matrix.table.targets))
        known, runs = list(matrix.targets[columns]), np.arange(len(matrix.runs))
        shared = {other: (_columns(other, known) >= 0).sum() for other in matrix.others}
        nearest = heapq.nlargest(MOST_RELATED, shared, key=shared.__getitem__)
        used = {
            other: _chosen(np.isin(np.arange(len(other.targets)), _columns(other, known)))
            for other in nearest
            if shared[other] >= FEWEST_SHARED
        }
        rest = set(block.targets).union(*(m.targets[some] for m, some in used.items()))
        space = _Space(data, known, sorted(rest - set(known)))
        guides = [_guide(space, other, some, known, block.targets) for other, some in used.items()]
        terms = space.terms(known, block.targets)
        found = cokrige(matrix.filled(runs, columns).T, data.link, guides, terms, data.hyper)
        assert found.std is not None

        def of_block(values: Floats, unseen_run: Floats) -> Floats:
            return np.c_[values, unseen_run].T[block.rows]

        means = {name: of_block(mean, mean.mean(axis=1)) for name, mean in found.means.items()}
        return Estimates(means, of_block(found.std, found.std.mean(axis=1)))


def _chosen(preferred: np.ndarray) -> np.ndarray:
    """At most `MOST_LANGUAGES` positions, evenly spaced among the preferred, then the rest."""
    first, rest = np.flatnonzero(preferred), np.flatnonzero(~preferred)
    room = max(MOST_LANGUAGES - len(first), 0)
    return np.r_[first[spaced(len(first), MOST_LANGUAGES)], rest[spaced(len(rest), room)]]


def _columns(matrix: ScoreMatrix, keys: list[str]) -> np.ndarray:
    """The column of each language and script, in any variety if not in its own; else -1."""
    places = {key: place for place, key in enumerate(without_variety(matrix.table.targets))}
    places |= {key: place for place, key in enumerate(matrix.targets)}
    pairs = zip(keys, without_variety(keys), strict=True)
    return np.array([places.get(key, places.get(plain, -1)) for key, plain in pairs])


class _Space:
    """What makes languages alike before the guides are seen, on the scale of the known ones."""

    def __init__(self, data: TrainingData, known: list[str], others: list[str]) -> None:
        self.data, self._keys = data, pd.Index([*known, *others], object)
        self._signals = standardised_signals(data, known, others)[1]

    def terms(self, known: list[str], asked: list[str]) -> list[Term]:
        """Between some of them and those that a process is given."""
        signals, count = self._signals[self._keys.get_indexer([*known, *asked])], len(known)
        served, variance = signals[:, -1:], self.data.hyper.guide_language_variance
        return [
            Term.linear(served, count, variance),
            Term.linear(signals[:, :-1], count, variance),
            Term.stationary(np.exp(-squared_distances(served, served[:count]) / 2), variance),
            Term.stationary(mean_similarity(self.data, [*known, *asked], known), variance),
        ]


def _guide(
    space: _Space, other: ScoreMatrix, used: np.ndarray, known: list[str], asked: list[str]
) -> Guide:
    """Another task in these languages. Those that it lacks come from its `used` columns."""
    link, keys = Link(other), [*known, *asked]
    runs, columns = np.arange(len(other.runs)), _columns(other, keys)
    scores = other.filled(runs, columns).T
    if (gaps := columns < 0).any():
        lacking = [key for key, gap in zip(keys, gaps, strict=True) if gap]
        kernel = 1 + np.sum([t.cross for t in space.terms(list(other.targets[used]), lacking)], 0)
        values = link(other.filled(runs, used).T)
        centre = values.mean(axis=0)
        alpha = np.linalg.solve(
            kernel[: len(used)] + GAP_NOISE * np.eye(len(used)), values - centre
        )
        scores[gaps] = link.inverse(centre + kernel[len(used) :] @ alpha)
    return Guide(scores, other.runs.get_indexer(space.data.dense.matrix.runs), link)
