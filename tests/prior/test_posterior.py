"""The mixture's algebra, against a Gaussian conditioned the plain way."""

import numpy as np
import pytest

from perfpred.features import load_profile
from perfpred.prior import load_prior, posterior
from perfpred.prior.curves import Curves, evaluate
from perfpred.prior.posterior import Posterior

KEYS = ["eng_Latn", "deu_Latn", "rus_Cyrl", "hin_Deva", "swa_Latn", "tha_Thai", "ell_Grek"]
KEYS += ["swe_Latn", "tam_Taml", "tur_Latn"]
SCORES = np.array([0.6, 0.58, 0.55, 0.5, 0.4, 0.47, 0.52])
KNOWN, ASKED = np.arange(7), np.arange(7, 10)


@pytest.fixture
def languages():
    return load_prior().languages(KEYS, load_profile("xlmr"), np.zeros((len(KEYS), 2)))


def test_one_component_is_a_gaussian_process(languages, monkeypatch):
    amplitude, noise = 0.1, 0.03
    for name, value in {"AMPLITUDES": [amplitude], "NOISES": [noise], "DISCREPANCY": 0}.items():
        monkeypatch.setattr(posterior, name, np.array(value))
    parameters = load_prior().curves.parameters.mean(axis=0, keepdims=True).astype(float)
    curves = Curves(parameters, np.array([0.1]), np.array([0.0]))
    found = Posterior(curves, languages.take(KNOWN), SCORES)

    top = np.quantile(SCORES, posterior.TOP)
    heights, rise = (part[0] for part in evaluate(parameters, languages.design))
    falls, scales = (
        heights / np.quantile(heights[KNOWN], posterior.TOP) - 1,
        posterior._scales(rise),
    )
    process = amplitude**2 * found._kernel(languages, languages) + noise**2 * np.eye(len(KEYS))
    joint = np.outer(scales, scales) * process + np.outer(falls, falls) * posterior.STRETCH_STD**2
    joint += 1e4  # The shift, which is free.
    weights = joint[np.ix_(ASKED, KNOWN)] @ np.linalg.inv(joint[np.ix_(KNOWN, KNOWN)])
    mean = top * (falls[ASKED] + weights @ (SCORES / top - falls[KNOWN]))
    covariance = top**2 * (joint[np.ix_(ASKED, ASKED)] - weights @ joint[np.ix_(KNOWN, ASKED)])

    asked = languages.take(ASKED)
    assert found.draws(asked).mean(axis=1) == pytest.approx(mean, abs=1e-4)
    assert found.draws(asked).var(axis=1) == pytest.approx(np.diag(covariance), rel=0.02)
    assert found.covariance(asked) == pytest.approx(covariance, abs=1e-6)
    assert found.weights(asked) == pytest.approx(weights, abs=1e-3)


def test_the_mixtures_covariance_is_that_of_its_draws(languages):
    found = Posterior(load_prior().curves, languages.take(KNOWN), SCORES)
    covariance, draws = found.covariance(languages.take(ASKED)), found.draws(languages.take(ASKED))
    assert np.linalg.eigvalsh(covariance).min() > 0
    assert np.diag(covariance) == pytest.approx(draws.var(axis=1), rel=0.1)
