"""The simple baselines that a reader would try on one fold of a table of one task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from benchmarks.imputers import gaussian, knn
from perfpred.features import Profile, language_facts
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import ScoreMatrices, ScoreMatrix, amounts, own_amounts

Predictions = Iterator[tuple[str, np.ndarray]]


def baselines(known: ScoreTable, asked: pd.DataFrame, profile: Profile) -> Predictions:
    """The name and predictions of each that suits the question."""
    (matrix,) = ScoreMatrices(known)
    runs, targets = matrix.locate(asked)
    if (targets < 0).any():
        return lines(matrix, asked, profile)
    return regressions(matrix, asked) if (runs < 0).any() else imputers(matrix, asked)


def lines(matrix: ScoreMatrix, asked: pd.DataFrame, profile: Profile) -> Predictions:
    """For new languages: the run's offset, plus a line through the known languages' means."""
    offsets, levels = matrix.effects
    keys = [*matrix.targets, *asked["target"].unique()]
    facts = profile.describe(keys)
    signals = {
        "web size": language_facts(keys)["web_size"].fillna(5),
        "pre-training size": facts["data_size"].fillna(facts["data_size"].min() - 1),
        "alignment": facts["alignment"].fillna(facts["alignment"].min()),
    }
    for name, x in signals.items():
        if x.notna().all():
            line = np.polynomial.Polynomial.fit(x[matrix.targets], levels, 1)
            found = np.r_[offsets, 0][matrix.locate(asked)[0]] + line(x[asked["target"]].to_numpy())
            yield f"line in {name}", found.clip(0, 1)


def regressions(matrix: ScoreMatrix, asked: pd.DataFrame) -> Predictions:
    """For new mixes, per target: on the log of the total, and of its own amount or of each one."""
    count, (_, targets) = len(matrix.mixes), matrix.locate(asked)
    runs, mixes = pd.factorize(asked["mix"])
    sizes = amounts([*matrix.mixes, *mixes])
    total, own = sizes.sum(axis=1), own_amounts(sizes, matrix.targets)

    def fit(columns: np.ndarray, scores: np.ndarray) -> np.ndarray:
        x = np.log1p(np.c_[total, columns])
        ridge = RidgeCV(np.logspace(-3, 4, 15), alpha_per_target=True)
        return ridge.fit(x[:count], scores).predict(x[count:]).clip(0, 1)

    yield "ridge", fit(sizes, matrix.scores)[runs, targets]
    curves = [fit(*pair) for pair in zip(own.T, matrix.scores.T, strict=True)]
    yield "learning curve", np.array(curves)[targets, runs]


def imputers(matrix: ScoreMatrix, asked: pd.DataFrame) -> Predictions:
    """For missing cells: each imputer with the runs as its samples, and with the targets."""
    wide, cells = pd.DataFrame(matrix.scores), matrix.locate(asked)
    for name, impute in {"KNNImputer": knn, "Gaussian": gaussian}.items():
        yield name, impute(wide).to_numpy()[cells]
        yield f"{name}, transposed", impute(wide.T).to_numpy().T[cells]
