"""Let a model's other tasks move what the prior expects of one of its runs (equation 22).

The prior is put to each guide as it is to the run: given about the same languages, and asked the
rest. Where a guide turned out better than expected the run tends to as well, and the two are joined
through their normal scores (a Gaussian copula). No other model is needed, and no common scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from scipy.special import ndtr, ndtri

from perfpred.features import Profile
from perfpred.features.similarity import language_similarities
from perfpred.predictors.auto.gaussian import spaced
from perfpred.prior import Extrapolation, Prior, of_mixes
from perfpred.prior.orientation import Orientation
from perfpred.scores.matrix import Floats, Mask, ScoreMatrix, without_variety

MOST_GUIDES, MOST_SMOOTHED = 5, 80
"""How many guides are heard, and over how many of its languages each one's surprises are spread."""

FEWEST_LANGUAGES = 5
"""A guide needs this many to show how it falls off."""

GRID = (np.arange(64) + 0.5) / 64
"""The levels among whose quantiles a guide's score is placed."""

DRAWS = (np.arange(1024) + 0.5) / 1024
"""The levels that stand for a distribution, so that those of both directions can be mixed."""

GAIN, PRIOR_WEIGHT, EXPLAINED = 1.3, 0.4, 0.2
"""How much of the guides' surprise carries over, what no surprise counts for beside their weights,
and the share of the variance that they remove at best."""

OWN_SHARE, ABSENT_WEIGHT = 0.6, 0.5
"""How far a language's own surprise replaces that of languages like it, and what a guide counts for
in a language that it lacks."""

SPREAD_POWER, LEAST_SPREAD, LEAST_SPAN = 0.7, 0.02, 0.05
"""A guide counts as far as its scores spread like the run's, relative to their height over chance:
a task near its ceiling says little about one that falls steeply."""

TREND_POWER, SIZE_POWER = 0.6, 0.18
"""A guide also counts as far as it follows the levels. Its surprises are larger than the run's if
it spreads less, since the prior then expects less of a fall."""

LEVEL_SCALE, SIMILARITY_VARIANCES, NOISE = 0.3, np.array([0.4, 0.2, 0.1, 0]), 0.8
"""Of the process that spreads surprises over languages."""


@dataclass(frozen=True, eq=False)
class Run:
    """A row of a matrix, as the prior sees it."""

    prior: Prior
    profile: Profile
    matrix: ScoreMatrix
    row: int

    @cached_property
    def keys(self) -> np.ndarray:
        """The languages that it has scores in."""
        return self.matrix.targets.to_numpy()[self.matrix.known[self.row]]

    @cached_property
    def scores(self) -> Floats:
        """Those scores."""
        return self.matrix.scores[self.row, self.matrix.known[self.row]]

    @cached_property
    def levels(self) -> Floats:
        """Those languages' levels."""
        return self.prior.levels.at(self.keys.tolist())[:, 0]

    @cached_property
    def trend(self) -> float:
        """The rank correlation of scores with levels; 0 if either is constant."""
        a, b = (_ranks(values) for values in (self.scores, self.levels))
        return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-12))

    @property
    def sign(self) -> int:
        """1 if higher is better and -1 if lower is. If that is not known, the trend decides."""
        metric = self.matrix.metric
        return (1 if self.trend >= 0 else -1) if metric.higher_is_better is None else metric.sign

    def of_mix(self, keys: Sequence[str]) -> Floats:
        """What its mix gives each language."""
        return of_mixes([self.matrix.mixes[self.row]], keys)[0]

    def extrapolate(self, sign: int | None, given: Mask | slice = slice(None)) -> Extrapolation:
        """The prior, given some of its scores and which way is better, or with both ways open."""
        keys = self.keys[given].tolist()
        metric = replace(self.matrix.metric, higher_is_better=None if sign is None else sign > 0)
        about = self.prior, self.profile, metric
        return Extrapolation(*about, keys, self.of_mix(keys), self.scores[given])

    def spread(self, given: Mask | slice = slice(None)) -> float:
        """The deviation of some scores, as a share of their height over chance."""
        metric, scores = self.matrix.metric, self.scores[given]
        orient = Orientation.of(metric, scores, self.sign)
        chance = float(orient(np.array(metric.chance))) if metric.chance else 0
        span = max(np.quantile(orient(scores), 0.8) - chance, LEAST_SPAN)
        return orient(scores).std() / span + LEAST_SPREAD


class Guided:
    """The prior given a run's scores and those of other runs, the `guides`."""

    def __init__(self, run: Run, guides: Sequence[Run]) -> None:
        found = (_Surprises(run, guide) for guide in guides if len(guide.keys) >= FEWEST_LANGUAGES)
        self._guides = sorted((g for g in found if g.weight), key=lambda g: -g.weight)[:MOST_GUIDES]
        signs: list[int | None] = [run.sign]
        if run.matrix.metric.higher_is_better is None:
            signs = [1, -1] if self._guides else [None]
        self._run, self._ways = run, [(sign or 0, run.extrapolate(sign)) for sign in signs]

    @property
    def has_guides(self) -> bool:
        """Whether any guide has a say."""
        return bool(self._guides)

    def quantiles(self, keys: Sequence[str], levels: Floats) -> Floats:
        """A row per language of its quantiles at these levels."""
        of_mix = self._run.of_mix(keys)
        if not self._guides:
            return self._ways[0][1].quantiles(keys, of_mix, levels)
        surprises, weights = np.stack([guide.at(keys) for guide in self._guides], axis=1)
        total = weights.sum(axis=0)[:, None] + PRIOR_WEIGHT
        mean = GAIN * (weights * surprises).sum(axis=0)[:, None] / total
        spread = np.sqrt(1 - EXPLAINED * (1 - PRIOR_WEIGHT / total)) * ndtri(DRAWS)
        draws = [way.quantiles(keys, of_mix, ndtr(s * mean + spread)) for s, way in self._ways]
        return np.sort(np.hstack(draws))[:, (levels * len(DRAWS) * len(draws)).astype(int)]


class _Surprises:
    """How much better a guide did than the prior expected, from languages like the run's."""

    def __init__(self, run: Run, guide: Run) -> None:
        self._guide, self._given = guide, _counterparts(run, guide)
        self.weight = 0.0
        if not self._given.all():
            self._ratio = guide.spread(self._given) / run.spread()
            likeness = min(self._ratio, 1 / self._ratio) ** SPREAD_POWER
            self.weight = max(guide.trend * guide.sign, 0) ** TREND_POWER * likeness

    def at(self, keys: Sequence[str]) -> Floats:
        """A row of normal scores for these languages, and one of their weights."""
        smoothed, alpha = self._process
        surprises = self._kernel(keys, smoothed) @ alpha
        rest = np.flatnonzero(~self._given)
        places = dict(zip(without_variety(self._guide.keys[rest].tolist()), rest, strict=True))
        own = np.array([places.get(key, -1) for key in without_variety(keys)])
        if (has := own >= 0).any():
            surprises[has] += OWN_SHARE * (self._normal_scores(own[has]) - surprises[has])
        surprises *= self._ratio**SIZE_POWER
        return np.array([surprises, self.weight * np.where(has, 1, ABSENT_WEIGHT)])

    @cached_property
    def _extrapolation(self) -> Extrapolation:
        return self._guide.extrapolate(self._guide.sign, self._given)

    @cached_property
    def _process(self) -> tuple[list[str], Floats]:
        rest = np.flatnonzero(~self._given)
        rest = rest[np.argsort(self._guide.levels[rest], kind="stable")]
        rest = rest[spaced(len(rest), MOST_SMOOTHED)]
        keys = self._guide.keys[rest].tolist()
        covariance = self._kernel(keys, keys) + NOISE * np.eye(len(keys))
        return keys, np.linalg.solve(covariance, self._normal_scores(rest))

    def _normal_scores(self, places: np.ndarray) -> Floats:
        keys, scores = self._guide.keys[places].tolist(), self._guide.scores[places, None]
        expected = self._extrapolation.quantiles(keys, self._guide.of_mix(keys), GRID)
        below = ((expected < scores).sum(axis=1) + (expected <= scores).sum(axis=1)) / 2
        return self._guide.sign * ndtri((below + 0.5) / (len(GRID) + 1))

    def _kernel(self, a: Sequence[str], b: Sequence[str]) -> Floats:
        family, *others = language_similarities(a, b)
        levels = self._guide.prior.levels.at
        near = np.exp(-((levels(a)[:, :1] - levels(b)[:, 0]) ** 2) / LEVEL_SCALE)
        return (1 + near) / 2 + np.tensordot(SIMILARITY_VARIANCES, [family**2, *others], 1)


def _counterparts(run: Run, guide: Run) -> Mask:
    """The guide's languages that the run has and, for the run's others, the nearest in level.

    Those stand-ins leave at least half of the guide's other languages to be surprised by.
    """
    ours, theirs = (without_variety(each.keys.tolist()) for each in (run, guide))
    given, lacking = np.isin(theirs, ours), np.sort(run.levels[~np.isin(ours, theirs)])[::-1]
    for level in lacking[spaced(len(lacking), int((~given).sum()) // 2)]:
        given[np.argmin(np.where(given, np.inf, np.abs(guide.levels - level)))] = True
    return given


def _ranks(values: Floats) -> Floats:
    """Centred, with ties sharing their mean rank."""
    ordered = np.sort(values)
    doubled = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return doubled - doubled.mean()
