"""How well models serve each language, and in which ways it departs from that (equation 13).

Benchmarks are put on one scale by equipercentile equating, and a Gaussian process over the facts
of languages pools them. What each benchmark leaves over is smoothed in the same way, and reduced
to a few factors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
lazy from scipy.linalg import solve
lazy from scipy.stats import rankdata

from perfpred.features.similarity import language_similarities
from perfpred.prior.covariates import FACTS, OfLanguages, facts, remembered
from perfpred.scores.matrix import Floats, Positions, same_language

SIZES = np.isin(FACTS, ["web", "wiki", "xlmr", "mt5", "xlmr relative"])
"""The facts whose mean is a level before any score is seen, and which set its scale."""

ANCHOR_WEB = 0.3
"""Levels keep that scale among languages with this much web text, about 10 MB."""

ROUNDS, LEAST_VARIANCE, SOURCE_POWER = 3, 0.03, 0.75
"""Of the equating: its rounds, the floor under a benchmark's noise, and the power of a source's
number of benchmarks by which each is discounted, since they share their models."""

RANK, FACTOR_NOISE, MOST_STDS = 16, 0.2, 3
"""Of the factors: their number, the noise of a standardised residual, and its largest size."""

CURVED = 40
"""From this many languages, a benchmark's trend in the level is a cubic and not a line."""

CHUNK = 500
"""How many languages' kernels with the library are held at a time."""


class Benchmark(NamedTuple):
    """One table's mean score, higher being better, in some of the library's `languages`."""

    source: str
    languages: Positions
    scores: Floats


@dataclass(frozen=True, eq=False)
class Levels:
    """The two processes in dual form: weights on the library's languages, with their `facts`.

    A level is near 0 for a language with no text, 1 for Swahili and 2 for English.
    """

    keys: np.ndarray
    facts: Floats
    level_alpha: Floats
    factor_alpha: Floats

    @classmethod
    def fit(cls, keys: tuple[str, ...], benchmarks: Sequence[Benchmark]) -> Self:
        """Learn from benchmarks whose positions are in `keys`."""
        levels, alpha = fit_levels(keys, benchmarks)
        kernel = _library_kernels(keys)[1]
        alphas = np.zeros((len(keys), len(benchmarks)))
        for place, (benchmark, peers) in enumerate(
            zip(benchmarks, _peers(benchmarks), strict=True)
        ):
            level, rows = levels[benchmark.languages], benchmark.languages
            trend = np.polynomial.Polynomial.fit(
                level, benchmark.scores, 1 + 2 * (len(rows) > CURVED)
            )
            residuals = benchmark.scores - trend(level)
            residuals = np.clip(residuals / (residuals.std() + 1e-9), -MOST_STDS, MOST_STDS)
            covariance = kernel[np.ix_(rows, rows)] + FACTOR_NOISE * np.eye(len(rows))
            alphas[rows, place] = np.linalg.solve(covariance, residuals) / np.sqrt(peers)
        alphas /= np.sqrt(len({benchmark.source for benchmark in benchmarks}))
        anchors = facts(keys)[:, 0] > ANCHOR_WEB
        axes = np.linalg.svd(kernel[anchors] @ alphas, full_matrices=False).Vh[:RANK]
        factor_alpha = (alphas @ axes.T).astype(np.float16)
        return cls(np.array(keys), facts(keys).astype(np.float32), alpha, factor_alpha)

    @cached_property
    def at(self) -> OfLanguages:
        """Gives a row per language, in the library or not: its level, then its factors."""

        def compute(keys: Sequence[str]) -> Floats:
            level, factor = _kernels(keys, self.keys.tolist(), self.facts.astype(float))
            levels = _start(facts(keys)) + level @ self.level_alpha
            return np.c_[levels, factor @ self.factor_alpha.astype(float)]

        return remembered(
            lambda keys: np.vstack(
                [compute(keys[n : n + CHUNK]) for n in range(0, len(keys), CHUNK)]
            )
        )


def fit_levels(keys: tuple[str, ...], benchmarks: Sequence[Benchmark]) -> tuple[Floats, Floats]:
    """Each language's level, and the dual weights that give it."""
    kernel, start = _library_kernels(keys)[0], _start(facts(keys))
    levels, anchors = start, facts(keys)[:, 0] > ANCHOR_WEB
    for _ in range(ROUNDS):
        # Pooling draws levels together, and equating to those would draw them in ever further.
        spread = start[anchors].std() / levels[anchors].std()
        levels = start[anchors].mean() + spread * (levels - levels[anchors].mean())
        totals, precisions, alpha = np.zeros((3, len(keys)))
        for (_, rows, scores), peers in zip(benchmarks, _peers(benchmarks), strict=True):
            equated = np.interp(rankdata(scores) - 1, np.arange(len(rows)), np.sort(levels[rows]))
            agreement = max(np.corrcoef(equated, levels[rows])[0, 1], 0) ** 2
            noise = (np.var(equated - levels[rows]) + LEAST_VARIANCE) * peers**SOURCE_POWER
            totals[rows] += agreement / noise * equated
            precisions[rows] += agreement / noise
        seen = np.flatnonzero(precisions > 1e-6)
        covariance = kernel[np.ix_(seen, seen)] + np.diag(1 / precisions[seen])
        residuals = totals[seen] / precisions[seen] - start[seen]
        alpha[seen] = solve(covariance, residuals, assume_a="pos", check_finite=False)
        levels = start + kernel @ alpha
    return levels, alpha


def _start(known: Floats) -> Floats:
    return 2 * known[:, SIZES].mean(axis=1)


def _peers(benchmarks: Sequence[Benchmark]) -> list[int]:
    sources = [benchmark.source for benchmark in benchmarks]
    return [sources.count(source) for source in sources]


def _kernels(keys: Sequence[str], library: Sequence[str], theirs: Floats) -> tuple[Floats, Floats]:
    """That of the levels and that of the factors, between some languages and the library's."""
    family, script, geography, syntax = language_similarities(keys, library)
    ours, theirs = facts(keys) - theirs.mean(axis=0), theirs - theirs.mean(axis=0)
    linear, same, family = ours @ theirs.T, same_language(keys, library), family**2
    smooth = np.exp(2 * linear - (ours**2).sum(axis=1)[:, None] - (theirs**2).sum(axis=1))
    level = 1 + linear / 2 + 0.03 * (smooth + family * script) + 0.04 * (family + same)
    level += 0.02 * (script + geography)
    factor = 0.4 * same + 0.3 * family + 0.2 * (script + smooth) + 0.15 * (geography + syntax)
    return level, factor


@lru_cache(maxsize=1)
def _library_kernels(keys: tuple[str, ...]) -> tuple[Floats, Floats]:
    return _kernels(keys, keys, facts(keys))
