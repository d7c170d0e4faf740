"""What the Gaussian processes of `auto` share.

scikit-learn's regressor keeps a gradient per pair of points and hyperparameter, and has no priors.
With a relevance per pivot and a process per target, that is too slow and overfits small tables.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from perfpred.predictors.sheets import Floats

TAIL = 2.5
"""Degrees of freedom of the noise: a failed run or an odd test set must not bend the rest."""


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS on one thread: on many small matrices, more only wait for each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (SciPy has its own BLAS, which must be loaded to be found.)

    return ThreadpoolController()


def invert(matrix: Floats) -> Floats:
    """The inverse of a positive definite matrix."""
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed:
        return np.linalg.pinv(matrix, hermitian=True)
    lower, _ = lapack.dpotri(factor, lower=True)
    return lower + lower.T - np.diag(np.diag(lower))


def climb(slope: Callable[[Floats], Floats], start: Floats, *, width: float, steps: int) -> Floats:
    """Log hyperparameters near the top of a likelihood times a normal prior around `start`.

    Steps follow only the sign of the likelihood's `slope` (Rprop), which needs no line search and
    gets close in about ten steps.
    """
    point, stride, before = start.copy(), np.full(len(start), 0.5), np.zeros(len(start))
    for _ in range(steps):
        gradient = slope(point) - (point - start) / width**2
        stride *= np.where(gradient * before < 0, 0.5, 1.2)
        # A smooth sign, so that rounding errors around a zero slope cannot change the path.
        point += stride * np.tanh(gradient * 20)
        before = np.where(np.abs(gradient) > 1e-6, gradient, 0)
    return point


def forgive_outliers(kernel: Floats, noise: float, values: Floats) -> Floats:
    """The inverse covariance after each point's noise has grown with its misfit (Student's t)."""
    each = np.full(len(values), noise)
    for _ in range(2 if len(values) <= 500 else 1):
        inverse = invert(kernel + np.diag(each))
        misfit = (inverse @ values * each) ** 2 + each - each**2 * np.diag(inverse)
        each = (0.7 * TAIL * noise + np.maximum(misfit, 0)) / (TAIL + 1)
    return invert(kernel + np.diag(each))


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between each row of `a` and each row of `b`."""
    distances = a @ (-2 * b.T)
    distances += (a * a).sum(axis=1)[:, None]
    distances += (b * b).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def spaced(count: int, most: int) -> np.ndarray:
    """At most `most` positions, spread evenly below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
