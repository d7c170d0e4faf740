"""Predict whole rows of one task from the same rows of others (method.md, equations 19 and 20).

The rows, or points, are models or languages. Two points are alike as far as they score alike in the
other tasks, the guides. What that leaves of a cell is regressed on what it leaves of the guides'
own cell for the same model and language. Every slope is learned, so ranges and directions are free.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from perfpred.predictors.auto import gaussian
from perfpred.predictors.auto.component import Estimates
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.auto.link import Link
from perfpred.scores.matrix import Floats, Positions

VARIANTS, TINY = ("linked", "plain"), 1e-9

OWN_VARIANCE = 0.7
"""The share of an output's variance that comes from its own residuals, and not from all."""

ROBUST_ROUNDS = 2


class Guide(NamedTuple):
    """Another task's `scores`, with no gaps: a row per known point, then one per asked point.

    `partners` has, for each output of the predicted task, the guide's matching column or -1.
    """

    scores: Floats
    partners: Positions
    link: Link


class Term(NamedTuple):
    """One kernel between all points and the known ones, its diagonal, and its prior variance."""

    cross: Floats
    diagonal: Floats
    variance: float

    @classmethod
    def linear(cls, features: Floats, known: int, variance: float) -> Term:
        """Of features with a row per point, scaled to a mean square of 1 among the known."""
        scaled = features / np.sqrt((features[:known] ** 2).sum(axis=1).mean() + TINY)
        return cls(scaled @ scaled[:known].T, (scaled**2).sum(axis=1), variance)

    @classmethod
    def stationary(cls, cross: Floats, variance: float) -> Term:
        """Of a correlation."""
        return cls(cross, np.ones(len(cross)), variance)

    @property
    def distances(self) -> Floats:
        """The squared distances that the kernel implies."""
        known = self.diagonal[: self.cross.shape[1]]
        return np.maximum(self.diagonal[:, None] + known - 2 * self.cross, 0).round(12)


@gaussian.one_thread()
def cokrige(
    scores: Floats, link: Link, guides: Sequence[Guide], terms: Sequence[Term], hyper: Hyperpriors
) -> Estimates:
    """A row of outputs per asked point, from the known points' `scores`, which have no gaps.

    `terms` are what else makes points alike, and there must be a guide or a term. One estimate is
    made on the linked scale, where outlying points count less. The other, on the plain scale if
    that is bounded, learns a point's mean apart from the rest.
    """
    means: dict[str, Floats] = {}
    stds: list[Floats] = []
    for name in VARIANTS:
        linked = name == "linked" or not link.bounded
        views = [g.link(g.scores) if linked or not g.link.bounded else g.scores for g in guides]
        views = [view - view[: len(scores)].mean(axis=0) for view in views]
        every = [*terms, *_terms(views, len(scores), hyper)]
        same_cell = [
            np.where(guide.partners >= 0, view[:, guide.partners], view.mean(axis=1, keepdims=True))
            for guide, view in zip(guides, views, strict=True)
            if (guide.partners >= 0).any()
        ]
        values = link(scores) if linked else scores
        centre = values.mean(axis=0)
        if name == "linked":
            mean, variance = _regress(values - centre, every, same_cell, hyper, ROBUST_ROUNDS)
        else:
            level = (values - centre).mean(axis=1, keepdims=True)
            same_cell = [cells - cells.mean(axis=1, keepdims=True) for cells in same_cell]
            mean, variance = _regress(values - centre - level, every, same_cell, hyper)
            of_level = _regress(level, every, [], hyper)
            mean, variance = mean + of_level[0], variance + of_level[1]
        mean, std = centre + mean, np.asarray(np.sqrt(variance))
        means[name] = link.inverse(mean) if linked else mean.clip(0, 1)
        stds.append(link.std(mean, std) if linked else std)
    return Estimates(means, np.array(stds).min(axis=0))


def _terms(views: Sequence[Floats], known: int, hyper: Hyperpriors) -> Iterator[Term]:
    """Per guide: its mean, the rest of it, and a bend in both. Then a bend in all the guides."""
    distances = []
    for view in views:
        level, share = view.mean(axis=1, keepdims=True), hyper.guide_variance / len(views)
        linear = [Term.linear(part, known, share) for part in (level, view - level)]
        distances.append(np.add(*(term.distances for term in linear)) / 4)
        yield from linear
        yield Term.stationary(np.exp(-np.sqrt(distances[-1])), hyper.bend_variance / len(views))
    if views:
        yield Term.stationary(
            np.exp(-np.sqrt(np.array(distances).mean(axis=0))), hyper.bend_variance
        )


def _regress(
    values: Floats,
    terms: Sequence[Term],
    same_cell: Sequence[Floats],
    hyper: Hyperpriors,
    rounds: int = 0,
) -> tuple[Floats, Floats]:
    """The mean and variance of each asked point's outputs, for centred `values`.

    In each of `rounds`, a point that the others predict worse than usual gets more noise, for the
    mean alone: an asked point may be such an outlier too.
    """
    known, kernels = len(values), np.array([term.cross for term in terms])
    among_known = kernels[:, :known].reshape(len(terms), -1)

    def kernel(theta: Floats) -> tuple[Floats, gaussian.Chain]:
        covariance = 1 + (np.exp(theta) @ among_known).reshape(known, known)
        return covariance, lambda outer: np.exp(theta) * (among_known @ outer.ravel())

    prior = np.log([*(term.variance for term in terms), hyper.guide_noise])
    search = prior, hyper.guide_prior_std, hyper.tuning_steps
    theta = gaussian.tune(kernel, values / (values.std() + TINY), *search)
    variances, noise = np.exp(theta[:-1]), gaussian.noise_of(theta)
    covariance, cross = kernel(theta[:-1])[0], 1 + np.tensordot(variances, kernels[:, known:], 1)
    precision, cells = gaussian.invert(covariance, noise), np.array(same_cell)
    trend, alpha = _solve(values, cells, precision, hyper)

    # Each output's scale comes from its leave-one-out residuals, in units of their deviation.
    scales = (alpha**2 / np.diag(precision)[:, None]).mean(axis=0)
    scales = OWN_VARIANCE * scales + (1 - OWN_VARIANCE) * scales.mean()
    diagonal = 1 + variances @ np.array([term.diagonal[known:] for term in terms])
    left = np.maximum(gaussian.posterior_variance(diagonal, cross, precision), 0) + noise

    extra = np.zeros(known)
    for _ in range(rounds):
        expected = np.maximum(1 / np.diag(precision) - extra, noise)
        squared = (gaussian.loo_residuals(alpha, precision) ** 2).mean(axis=1) / expected
        extra = expected * np.maximum(squared / (np.median(squared) + TINY) - 1, 0)
        extra *= hyper.outlier_share
        precision = gaussian.invert(covariance, noise + extra)
        trend, alpha = _solve(values, cells, precision, hyper)
    return trend + cross @ alpha, np.outer(left, scales)


def _solve(
    values: Floats, cells: Floats, precision: Floats, hyper: Hyperpriors
) -> tuple[Floats | float, Floats]:
    """The asked points' trend in the guides' `cells`, and `alpha` for what it leaves of `values`.

    This is generalised least squares, with one slope per guide for all outputs.
    """
    if not len(cells):
        return 0.0, precision @ values
    known = len(values)
    weighted = (precision @ cells[:, :known]).reshape(len(cells), -1)
    normal = weighted @ cells[:, :known].reshape(len(cells), -1).T
    normal += np.diag(hyper.guide_ridge * np.diag(normal) + TINY)
    trend = np.tensordot(np.linalg.solve(normal, weighted @ values.ravel()), cells, 1)
    return trend[known:], precision @ (values - trend[:known])
