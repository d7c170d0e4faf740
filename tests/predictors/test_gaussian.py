"""The Gaussian process against scikit-learn's, and its gradients against finite differences."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import perfpred
from perfpred.predictors.auto import Hyperpriors, gaussian
from perfpred.predictors.auto.components.mixes import matern, matern_kernel
from perfpred.predictors.auto.components.transfer import Transfer

INPUTS = np.random.default_rng(0).normal(size=(25, 3))
VALUES = np.sin(INPUTS[:, 0]) + np.random.default_rng(1).normal(0, 0.1, 25)
THETA = np.log([0.5, 0.1, 2.0, 1.5, 0.2])


@pytest.fixture(params=["mixes", "languages"])
def problem(request, simulate):
    """A kernel, how many hyperparameters it has with the noise, and how many points."""
    if request.param == "mixes":
        return partial(matern_kernel, INPUTS), len(THETA), len(INPUTS)
    auto = perfpred.train(simulate("pivots"), model="xlmr").predictor
    space, _ = Transfer.spaces(auto.data(auto.matrices[0]), [])
    return space.kernel, len(space.names) + len(space.kernels) + 1, len(space.keys)


def log_likelihood(kernel, theta, values):
    covariance = kernel(theta[:-1])[0] + gaussian.noise_of(theta) * np.eye(len(values))
    return np.mean(multivariate_normal(cov=covariance).logpdf(values.T))


@pytest.mark.parametrize("outputs", [1, 3])
def test_each_gradient_matches_finite_differences(problem, outputs):
    kernel, count, points = problem
    rng = np.random.default_rng(outputs)
    theta, values = rng.normal(-1, 0.7, count), rng.normal(size=(points, outputs))
    at = partial(log_likelihood, kernel, values=values)
    numeric = [(at(theta + step) - at(theta - step)) / 2e-4 for step in 1e-4 * np.eye(count)]
    found = gaussian.likelihood_gradient(kernel, theta, values / np.sqrt(outputs))
    np.testing.assert_allclose(found, numeric, rtol=1e-4, atol=1e-6)


def test_tuning_raises_the_likelihood():
    kernel = partial(matern_kernel, INPUTS)
    tuned = gaussian.tune(kernel, VALUES[:, None], THETA, 1.5, 10)
    assert log_likelihood(kernel, tuned, VALUES) > log_likelihood(kernel, THETA, VALUES) + 5


def test_the_posterior_is_scikit_learns():
    kernel = 1.5 * kernels.Matern(np.exp(-THETA[:3] / 2), nu=1.5) + 1
    theirs = GaussianProcessRegressor(kernel, alpha=gaussian.noise_of(THETA), optimizer=None)
    asked = np.random.default_rng(2).normal(size=(6, 3))
    mean, std = theirs.fit(INPUTS, VALUES).predict(asked, return_std=True)
    without_first = theirs.fit(INPUTS[1:], VALUES[1:]).predict(INPUTS[:1])

    precision = gaussian.invert(matern(THETA[:-1], INPUTS, INPUTS), gaussian.noise_of(THETA))
    alpha, cross = precision @ VALUES, matern(THETA[:-1], asked, INPUTS)
    np.testing.assert_allclose(cross @ alpha, mean)
    np.testing.assert_allclose(gaussian.posterior_variance(2.5, cross, precision), std**2)
    np.testing.assert_allclose(
        VALUES[0] - gaussian.loo_residuals(alpha, precision)[0], without_first
    )


def test_an_outlier_bends_the_robust_process_far_less():
    covariance = matern(np.log([0.2, 0.01, 0.01, 1]), INPUTS, INPUTS)
    values = VALUES - 5 * (np.arange(len(VALUES)) == 0)
    robust = gaussian.robust_precision(covariance, 0.02, values, Hyperpriors())
    robust_error, plain_error = (
        np.abs(covariance @ precision @ values - VALUES)[1:].mean()
        for precision in (robust, gaussian.invert(covariance, 0.02))
    )
    assert robust_error < plain_error / 2
