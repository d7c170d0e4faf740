"""Predict one run's scores in other languages, on its own metric."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perfpred.features import Profile
from perfpred.prior.fitted import Prior
from perfpred.prior.orientation import Orientation
from perfpred.prior.posterior import Posterior
from perfpred.scores import Metric
from perfpred.scores.matrix import Floats

MOST_KNOWN = 160
"""Past this many languages, a spread of them over the levels serves; the cost is cubic."""

NEAR = 0.02
"""The step, on 0-1, over which an orientation's slope is taken."""


class Extrapolation:
    """The prior given a run's stored `scores` in the languages `keys`.

    Each `of_mix` has a row per language, from `of_mixes`. Where the metric's direction is not
    known, both are taken as equally likely.
    """

    def __init__(
        self,
        prior: Prior,
        profile: Profile,
        metric: Metric,
        keys: Sequence[str],
        of_mix: Floats,
        scores: Floats,
    ) -> None:
        self._prior, self._profile = prior, profile
        known = prior.languages(keys, profile, of_mix)
        places = np.linspace(0, len(keys) - 1, min(len(keys), MOST_KNOWN)).round().astype(int)
        used = np.argsort(known.levels, kind="stable")[places]
        self._keys, self._ways = known.keys[used], []
        # A correlation of 0 is a score of guessing.
        chance = metric.to_stored(0.0) if metric.offset < 0 else metric.chance
        for sign in [1, -1] if metric.higher_is_better is None else [metric.sign]:
            orient = Orientation.of(metric, scores, sign)
            # A chance of 0 says that there are no choices, not that guessing makes no errors.
            floor = float(orient(np.array(chance))) if chance else chance
            values = orient(scores[used])
            posterior = Posterior(prior.curves, known.take(used), values, chance=floor)
            self._ways.append((orient, posterior))

    def quantiles(self, keys: Sequence[str], of_mix: Floats, levels: Floats) -> Floats:
        """A row per language of its quantiles at these levels, or at its own row of levels."""
        asked = self._prior.languages(keys, self._profile, of_mix)
        draws = np.hstack([orient.inverse(each.draws(asked)) for orient, each in self._ways])
        places = np.minimum(np.atleast_2d(levels) * draws.shape[1], draws.shape[1] - 1)
        return np.take_along_axis(np.sort(draws), places.astype(int), axis=1)

    def covariance(self, keys: Sequence[str], of_mix: Floats) -> Floats:
        """That of these languages' scores, by the delta method where the metric is not a share."""
        asked, found = self._prior.languages(keys, self._profile, of_mix), []
        for orient, posterior in self._ways:
            middle = np.median(posterior.draws(asked), axis=1).clip(NEAR, 1 - NEAR)
            slopes = (orient.inverse(middle + NEAR) - orient.inverse(middle - NEAR)) / (2 * NEAR)
            found.append(np.outer(slopes, slopes) * posterior.covariance(asked))
        return np.mean(found, axis=0)

    def weights(self, key: str, of_mix: Floats) -> pd.Series:
        """How far each known language's score moves this one's."""
        asked = self._prior.languages([key], self._profile, of_mix)
        return pd.Series(np.mean([each.weights(asked)[0] for _, each in self._ways], 0), self._keys)
