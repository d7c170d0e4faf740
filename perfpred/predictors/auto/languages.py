"""A Gaussian process over languages (equation 8).

There are only as many examples as languages, so each kernel's variance is held near a prior.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perfpred.features.similarity import SIMILARITIES
from perfpred.predictors.auto import gaussian
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.gaussian import noise_of, spaced, squared_distances
from perfpred.predictors.auto.signals import standardised_signals
from perfpred.predictors.auto.similarity import embedding_kernel, similarities
from perfpred.scores.matrix import Floats, Positions

KERNELS = ["curve", "joint", *SIMILARITIES, "embedding"]

TUNING_LANGUAGES = 200
"""How many languages choose the variances: plenty for some twenty of them."""

JOINT_SCALE = 12
"""The squared length scale over all standardised signals, which is about their number."""


@dataclass(frozen=True)
class LanguageSpace:
    """Some languages, with a column of `signals` for each of `names`, and the `known` ones.

    The known languages are this space itself unless `known` is given. A `theta` here has the log
    variance of each of `names`, then of each of `KERNELS`.
    """

    data: TrainingData
    keys: list[str]
    names: list[str]
    signals: Floats
    known: LanguageSpace | None = None

    @classmethod
    def of(
        cls, data: TrainingData, known: list[str], asked: list[str]
    ) -> tuple[LanguageSpace, LanguageSpace]:
        """The spaces of the known and of the asked languages."""
        names, values = standardised_signals(data, known, asked)
        space = cls(data, known, names, values[: len(known)])
        return space, cls(data, asked, names, values[len(known) :], space)

    def take(self, positions: Positions) -> LanguageSpace:
        """Some of the languages, as a space of their own."""
        if len(positions) == len(self.keys) and not self.known:
            return self
        keys = [self.keys[position] for position in positions]
        return replace(self, keys=keys, signals=self.signals[positions], known=None)

    @cached_property
    def kernels(self) -> Floats:
        """Each of `KERNELS`, between these languages and the known ones."""
        a, b = self.signals, (self.known or self).signals
        curve = np.exp(-squared_distances(a[:, -1:], b[:, -1:]) / 2)
        joint = np.exp(-np.sqrt(squared_distances(a, b).round(9) / JOINT_SCALE))
        pair = self.data, self.keys, (self.known or self).keys
        return np.array([curve, joint, *similarities(*pair).values(), embedding_kernel(*pair)])

    def covariance(self, theta: Floats) -> Floats:
        """With the known languages."""
        of_signals, of_kernels = np.split(np.exp(theta), [len(self.names)])
        linear = self.signals * of_signals @ (self.known or self).signals.T
        return 1 + linear + np.tensordot(of_kernels, self.kernels, 1)

    def variance(self, theta: Floats) -> Floats:
        """Each language's prior variance."""
        of_signals, of_kernels = np.split(np.exp(theta), [len(self.names)])
        return 1 + self.signals**2 @ of_signals + of_kernels.sum()

    def kernel(self, theta: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """`covariance` as a `gaussian.Kernel`."""

        def chain(outer: Floats) -> Floats:
            linear = (self.signals * (outer @ self.signals)).sum(axis=0)
            others = self.kernels.reshape(len(KERNELS), -1) @ outer.ravel()
            return np.exp(theta) * np.concatenate([linear, others])

        return self.covariance(theta), chain


@dataclass(frozen=True)
class LanguageProcess:
    """A process fitted to one or more outputs per language, which share its kernel."""

    theta: Floats
    precision: Floats
    alpha: Floats
    mean: Floats
    std: float

    @classmethod
    def fit(cls, space: LanguageSpace, outputs: Floats) -> LanguageProcess:
        """`outputs` has a row per language of the space."""
        hyper, mean = space.data.hyper, outputs.mean(axis=0)
        std = max(float((outputs - mean).std()), 1e-6)
        values, few = (outputs - mean) / std, spaced(len(outputs), TUNING_LANGUAGES)
        named = {"served": hyper.served_variance, "related": hyper.related_variance}
        prior = [named.get(name.split()[0], hyper.signal_variance) for name in space.names]
        prior += [hyper.curve_variance, hyper.joint_variance]
        prior += [hyper.similarity_variance] * (len(KERNELS) - 2) + [hyper.language_noise]
        search = np.log(prior), hyper.language_prior_std, hyper.tuning_steps
        theta = gaussian.tune(space.take(few).kernel, values[few], *search)
        covariance = space.covariance(theta[:-1])
        if values.shape[1] == 1:
            precision = gaussian.robust_precision(covariance, noise_of(theta), values[:, 0], hyper)
        else:
            precision = gaussian.invert(covariance, noise_of(theta))
        return cls(theta, precision, std * precision @ values, mean, std)

    def predict(self, asked: LanguageSpace) -> tuple[Floats, Floats]:
        """A row of outputs per asked language, and the variance of each language's outputs."""
        cross, noise = asked.covariance(self.theta[:-1]), noise_of(self.theta)
        prior = asked.variance(self.theta[:-1])
        variance = gaussian.posterior_variance(prior, cross, self.precision)
        return self.mean + cross @ self.alpha, self.std**2 * (np.maximum(variance, 0) + noise)

    def covariance(self, asked: LanguageSpace) -> Floats:
        """The covariance between the errors of the asked languages."""
        cross = asked.covariance(self.theta[:-1])
        prior = asked.take(np.arange(len(cross))).covariance(self.theta[:-1])
        covariance = self.std**2 * (prior - cross @ self.precision @ cross.T)
        np.fill_diagonal(covariance, self.predict(asked)[1])
        return covariance

    def residuals(self) -> Floats:
        """Each known language's outputs, less what the other languages predict for it."""
        return gaussian.loo_residuals(self.alpha, self.precision)
