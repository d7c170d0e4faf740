"""Gaussian process regression, for any kernel (method.md, equations 1 to 3).

scikit-learn's regressor keeps a gradient per pair of points and hyperparameter, and has no priors.
With a relevance per pivot and a process per target, that is too slow and overfits small tables.

`precision` is the inverse of the training points' covariance, noise included, and `alpha` is its
product with their values. `theta` holds the logs of a kernel's hyperparameters, then of the noise.
"""

from collections.abc import Callable

import numpy as np
lazy from scipy.linalg import lapack

from perfpred.parallel import one_thread as one_thread
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.scores.matrix import Floats, Positions

Chain = Callable[[Floats], Floats]
Kernel = Callable[[Floats], tuple[Floats, Chain]]
"""From log hyperparameters to the training points' covariance K, and a function that turns a
gradient with respect to K into one with respect to them."""

JITTER = 1e-5
"""The least noise, which keeps a covariance invertible."""

FIRST_STEP, GROW, SHRINK = 0.5, 1.2, 0.5
"""Rprop's step in a log hyperparameter, and its factors while a gradient's sign holds or flips."""

SIGN_SLOPE, FLAT = 20, 1e-6
"""The sign is smooth, and a flat gradient has none, so that rounding cannot change the path."""

TWO_PASSES = 500
"""Up to this many points, outliers are reweighted twice; past it one pass is all that pays."""


def noise_of(theta: Floats) -> float:
    """The variance of the noise."""
    return np.exp(theta[-1]) + JITTER


def invert(covariance: Floats, noise: Floats | float) -> Floats:
    """The precision, given the noise of all points or of each."""
    diagonal = np.diag_indices(len(covariance))
    noisy = np.array(covariance, float)
    noisy[diagonal] += noise
    # The transpose is the same matrix, in the order that LAPACK reads fastest.
    factor, failed = lapack.dpotrf(noisy.T, lower=True)
    if failed:
        return np.linalg.pinv(noisy, hermitian=True)
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    precision = np.add(lower, lower.T, out=noisy)
    precision[diagonal] /= 2
    return precision


def posterior_variance(prior: Floats | float, cross: Floats, precision: Floats) -> Floats:
    """Equation 1, for points with this prior variance and covariance with the training points."""
    return prior - (cross @ precision * cross).sum(axis=1)


def loo_residuals(alpha: Floats, precision: Floats) -> Floats:
    """Equation 1: each training value, less what the other points predict for it."""
    return (alpha.T / np.diag(precision)).T


def likelihood_gradient(kernel: Kernel, theta: Floats, values: Floats) -> Floats:
    """Equation 2: that of the log marginal likelihood, where `values` has a column per output.

    The determinant counts once, so several outputs are to be scaled down to a mean over them.
    """
    covariance, chain = kernel(theta[:-1])
    precision = invert(covariance, noise_of(theta))
    alpha = precision @ values
    outer = (alpha @ alpha.T - precision) / 2
    return np.r_[chain(outer), np.trace(outer) * np.exp(theta[-1])]


def tune(kernel: Kernel, values: Floats, prior: Floats, prior_std: float, steps: int) -> Floats:
    """A `theta` near the top of the likelihood times a normal around `prior` (equation 2).

    Steps follow only the gradient's sign (Rprop), which needs no line search.
    """
    outputs = values.shape[1]
    values = values / np.sqrt(outputs)
    if outputs > len(values):
        values = np.transpose(np.linalg.qr(values.T, mode="r"))  # The same scatter, but square.
    # Outputs move together, so many of them count for no more than a few independent ones.
    gram = values.T @ values
    independent = np.clip(np.trace(gram) ** 2 / (np.vdot(gram, gram) + 1e-12), 1, outputs)

    theta, step, before = prior.copy(), np.full(len(prior), FIRST_STEP), np.zeros(len(prior))
    for _ in range(steps):
        gradient = independent * likelihood_gradient(kernel, theta, values)
        gradient -= (theta - prior) / prior_std**2
        step *= np.where(gradient * before < 0, SHRINK, GROW)
        theta += step * np.tanh(gradient * SIGN_SLOPE)
        before = np.where(np.abs(gradient) > FLAT, gradient, 0)
    return theta


def robust_precision(
    covariance: Floats, noise: float, values: Floats, hyper: Hyperpriors
) -> Floats:
    """Equation 3: the precision once each point's noise has grown with its residual."""
    each, degrees = np.full(len(values), noise), hyper.noise_degrees
    for _ in range(2 if len(values) <= TWO_PASSES else 1):
        precision = invert(covariance, each)
        squared = (precision @ values * each) ** 2 + each - each**2 * np.diag(precision)
        each = (hyper.noise_scale * degrees * noise + np.maximum(squared, 0)) / (degrees + 1)
    return invert(covariance, each)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between each row of `a` and each row of `b`."""
    distances = a @ (-2 * b.T)
    distances += (a * a).sum(axis=1)[:, None]
    distances += (b * b).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def spaced(count: int, most: int) -> Positions:
    """At most `most` positions, spread evenly below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
