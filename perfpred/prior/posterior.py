"""What one run's scores say about its other languages (equation 15).

The run follows one of the library's curves, moved and stretched, plus a Gaussian process over
languages, plus noise. Given the curve and the sizes of those two, all is Gaussian, so the posterior
is a mixture of processes with explicit basis functions (Rasmussen and Williams 2006, section 2.7).
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from perfpred.features.similarity import language_similarities
from perfpred.prior.covariates import FACTS
from perfpred.prior.curves import Curves, evaluate, resample
from perfpred.scores.matrix import Floats, Positions

TOP, LEAST_TOP = 0.8, 0.02
"""Scores are divided by this quantile of themselves, which one lucky language does not set."""

AMPLITUDES, NOISES = (
    grid.ravel() for grid in np.meshgrid([0.03, 0.07, 0.15, 0.3], [0.008, 0.025, 0.07, 0.18])
)
"""The sizes of the process and of the noise that a run may have, as shares of its top score."""

USUAL_NOISE, SIZE_STD = 0.025, 1.4
"""Those are log-normal, around this noise and around the residuals of the curve's own run."""

STRETCH_STD = 0.15
"""How far a run may stretch a curve. Small, since the curves already differ in depth."""

LEAST_SPAN, BELOW_CHANCE, PENALTY = 0.1, 0.05, 5
"""A curve keeps this much of its depth however near chance the run is; and if the run has a score
this far below the curve's chance level, the curve loses this much log probability."""

FLAT_SHARE = 0.1
"""The share of the residual variance that is left where a curve is flat, at floor or ceiling."""

TEMPERING, USUAL_COUNT = 0.45, 12
"""No curve is the truth, so the likelihood of this many scores is raised to this power. That of
more is tempered further: large languages say only so much about small ones."""

DISCREPANCY, LOWEST, MOST_DEPTH = 0.08, 0.1, 1.2
"""Below this quantile of the known levels, every curve may be wrong by a Brownian motion of this
deviation per unit of level, down to this depth."""

WORD_TASKS, KEPT = 0.1, (0.2, 0.8)
"""This share of tasks count words, as tagging and BLEU do, and can fail in scripts with no spaces.
Unless the task has choices or one such language is known, that share of its draws keep only this
range of their score."""

SIMILARITY_VARIANCES = np.array([0.25, 0.09, 0.06, 0.06])
FACTOR_STD, LEVEL_STD, FACT_STD, UNSPACED_STD, OWN_STD = 0.85, 0.7, 0.25, 0.5, 2.0
"""The process's terms, in units of its amplitude: a kernel per similarity, and linear ones."""

COMPONENTS, DRAWS = 128, 8
"""How many components stand for the mixture, and how many draws for each one's distribution."""

_SHARES = np.random.default_rng(0).permutation(np.arange(COMPONENTS)) + 0.5
_SHARES = (np.arange(DRAWS)[:, None] + _SHARES / COMPONENTS) / DRAWS
_STANDARD = np.log(_SHARES / (1 - _SHARES)) * np.sqrt(3) / np.pi
"""Stratified draws with unit variance. They are logistic, since residuals have heavy tails."""

_LOSSES = np.zeros(_STANDARD.size)
_FAILED = np.random.default_rng(0).permutation(len(_LOSSES))[: int(WORD_TASKS * len(_LOSSES))]
_LOSSES[_FAILED] = 1 - np.linspace(*KEPT, len(_FAILED))


@dataclass(frozen=True)
class Languages:
    """Some languages as one run meets them, with a row each of the curves' `design`."""

    keys: np.ndarray
    levels: Floats
    unspaced: Floats
    design: Floats
    loadings: Floats

    @classmethod
    def of(cls, keys: Sequence[str], learned: Floats, facts: Floats, design: Floats) -> Self:
        """`learned` has each language's level and factors."""
        unspaced, own = facts[:, FACTS.index("unspaced")], design[:, -1]
        linear = [FACTOR_STD * learned[:, 1:], LEVEL_STD * learned[:, 0], FACT_STD * facts]
        loadings = np.column_stack([*linear, UNSPACED_STD * unspaced, OWN_STD * own])
        return cls(np.array(keys), learned[:, 0], unspaced, design, loadings)

    def take(self, positions: Positions) -> Self:
        """Some of them."""
        return type(self)(*(getattr(self, field.name)[positions] for field in fields(self)))


class _Terms(NamedTuple):
    """Per component and asked language. `cross` is their kernel with the known, in its eigenbasis,
    and `bases` is what of the two basis functions the known languages leave unexplained."""

    means: Floats
    scales: Floats
    cross: Floats
    bases: Floats


class Posterior:
    """`scores` are on 0-1, higher being better, and so is all that it gives.

    `chance` is the score of guessing, if it is known.
    """

    def __init__(
        self, curves: Curves, known: Languages, scores: Floats, *, chance: float | None = None
    ) -> None:
        top = float(np.quantile(scores, TOP))
        self._known, self._top = known, max(top, LEAST_TOP)
        self._centre, self._chance = known.loadings.mean(axis=0), chance
        chances = curves.chance if chance is None else np.full(len(curves.chance), chance)
        spans = np.maximum(1 - chances / self._top, LEAST_SPAN)[:, None]
        heights, rise = evaluate(curves.parameters.astype(float), known.design)
        tops = np.maximum(np.quantile(heights, TOP, axis=1, keepdims=True), LEAST_TOP)
        falls, scales = spans * (heights / tops - 1), _scales(rise)

        # Dividing by a curve's scales leaves one kernel, whose eigenbasis serves every curve.
        eigenvalues, self._eigenvectors = np.linalg.eigh(self._kernel(known, known))
        precisions = 1 / (np.outer(AMPLITUDES**2, eigenvalues.clip(0)) + NOISES[:, None] ** 2)
        columns = np.stack([np.ones_like(falls), falls, scores / self._top - falls]) / scales
        ones, shapes, values = columns @ self._eigenvectors

        def product(a: Floats, b: Floats) -> Floats:
            return (a * b) @ precisions.T

        # The 2 x 2 normal equations of shift and stretch, for each curve and pair of sizes.
        a, b = product(ones, ones), product(ones, shapes)
        d = product(shapes, shapes) + STRETCH_STD**-2
        determinant = a * d - b**2
        u, v = product(ones, values), product(shapes, values)
        shift, stretch = (d * u - b * v) / determinant, (a * v - b * u) / determinant
        deviance = product(values, values) - shift * u - stretch * v + np.log(determinant)
        deviance += 2 * np.log(scales).sum(axis=1, keepdims=True) - np.log(precisions).sum(axis=1)

        power = min(1, TEMPERING * np.sqrt(USUAL_COUNT / len(scores)))
        odds = -PENALTY * (chances > scores.min() + BELOW_CHANCE)
        logs = odds[:, None] + _size_prior(curves.std * spans[:, 0]) - power * deviance / 2
        drawn = resample(np.exp(logs - logs.max()).ravel(), COMPONENTS)
        curve, self._sizes = both = np.unravel_index(drawn, logs.shape)

        self._parameters, self._floors = (
            curves.parameters[curve].astype(float),
            np.minimum(chances[curve, None], top),
        )
        self._spans, self._tops, self._scales = spans[curve], tops[curve], scales[curve]
        self._shift, self._stretch = shift[both][:, None], stretch[both][:, None]
        self._precisions, self._amplitudes = precisions, AMPLITUDES[self._sizes, None] ** 2
        residuals = values[curve] - self._shift * ones[curve] - self._stretch * shapes[curve]
        self._alpha = precisions[self._sizes] * residuals
        self._basis_alpha = precisions[self._sizes] * np.stack([ones[curve], shapes[curve]])
        inverse = np.array([[d[both], -b[both]], [-b[both], a[both]]]) / determinant[both]
        self._basis_root = np.linalg.cholesky(inverse.transpose(2, 0, 1))

    def draws(self, asked: Languages) -> Floats:
        """Equally likely scores, a row for each language."""
        means, scales, cross, bases = self._terms(asked)
        prior = ((asked.loadings - self._centre) ** 2).sum(axis=1) + SIMILARITY_VARIANCES.sum()
        explained = (self._precisions @ cross.T**2)[self._sizes]
        process = self._amplitudes * (prior - self._amplitudes * explained).clip(0)
        variance = scales**2 * (process + NOISES[self._sizes, None] ** 2) + (bases**2).sum(axis=0)
        std = self._top * np.sqrt(variance + self._discrepancy(asked))
        draws = (means.T[:, None] + std.T[:, None] * _STANDARD).reshape(len(prior), -1)
        return draws.clip(0, 1) * (1 - np.outer(self._at_risk(asked), _LOSSES))

    def covariance(self, asked: Languages) -> Floats:
        """That of the languages' scores, noise included."""
        means, scales, cross, bases = self._terms(asked)
        prior, identity = self._kernel(asked, asked), np.eye(len(cross))
        within = sum(basis.T @ basis for basis in bases)
        for size in np.unique(self._sizes):
            amplitude, some = AMPLITUDES[size] ** 2, scales[self._sizes == size]
            process = amplitude * (prior - amplitude * (cross * self._precisions[size]) @ cross.T)
            within += some.T @ some * (process + NOISES[size] ** 2 * identity)
        depths, centred = self._discrepancy(asked), means - means.mean(axis=0)
        within = within / COMPONENTS + np.minimum.outer(depths, depths)
        at_stake = self._at_risk(asked) * means.mean(axis=0)
        between = centred.T @ centred / COMPONENTS + _LOSSES.var() * np.outer(at_stake, at_stake)
        return self._top**2 * within + between

    def weights(self, asked: Languages) -> Floats:
        """How far each known score moves each asked one's mean, the mixture's weights aside."""
        _, scales, cross, bases = self._terms(asked)
        process = (
            (scales * self._amplitudes)[..., None] * cross * self._precisions[self._sizes, None]
        )
        basis = np.einsum("icq,cji,jcn->cqn", bases, self._basis_root, self._basis_alpha)
        return ((process + basis) @ self._eigenvectors.T / self._scales[:, None]).mean(axis=0)

    def _terms(self, asked: Languages) -> _Terms:
        heights, rise = evaluate(self._parameters, asked.design)
        falls, scales = self._spans * (heights / self._tops - 1), _scales(rise)
        cross = self._kernel(asked, self._known) @ self._eigenvectors
        gains = scales * self._amplitudes
        means = self._shift + (1 + self._stretch) * falls + gains * (self._alpha @ cross.T)
        bases = np.stack([np.ones_like(falls), falls]) - gains * (self._basis_alpha @ cross.T)
        whitened = np.einsum("cji,jcq->icq", self._basis_root, bases)
        return _Terms(np.clip(self._top * means, self._floors, 1), scales, cross, whitened)

    def _kernel(self, a: Languages, b: Languages) -> Floats:
        family, *others = language_similarities(a.keys.tolist(), b.keys.tolist())
        similar = np.tensordot(SIMILARITY_VARIANCES, [family**2, *others], 1)
        return similar + (a.loadings - self._centre) @ (b.loadings - self._centre).T

    def _at_risk(self, asked: Languages) -> Floats:
        return asked.unspaced * (not self._chance and not self._known.unspaced.any())

    def _discrepancy(self, asked: Languages) -> Floats:
        depths = np.quantile(self._known.levels, LOWEST) - asked.levels
        return DISCREPANCY**2 * depths.clip(0, MOST_DEPTH)


def _scales(rise: Floats) -> Floats:
    """Residuals are largest where a curve is steep; the mean square over a usual curve is 1."""
    return np.sqrt(FLAT_SHARE + (1 - FLAT_SHARE) * 5 * rise * (1 - rise))


def _size_prior(residuals: Floats) -> Floats:
    """The log probability of each pair of sizes, for curves whose runs had these residuals."""
    total = np.log(np.hypot(AMPLITUDES, NOISES / 2) / residuals[:, None])
    logs = -(total**2 + np.log(NOISES / USUAL_NOISE) ** 2) / (2 * SIZE_STD**2)
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))
