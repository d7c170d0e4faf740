"""The simple baselines that a reader would try on one fold of a table of one task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from benchmarks.imputers import gaussian, knn
from perfpred.features import Profile, language_facts
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import ScoreMatrices, ScoreMatrix, amounts

Predictions = Iterator[tuple[str, np.ndarray]]


def baselines(known: ScoreTable, asked: pd.DataFrame, profile: Profile) -> Predictions:
    """The name and predictions of each that suits the question."""
    (matrix,) = ScoreMatrices(known)
    runs, targets = matrix.locate(asked)
    if (targets < 0).any():
        return lines(matrix, asked, profile)
    return ridge(matrix, asked) if (runs < 0).any() else imputers(matrix, asked)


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


def ridge(matrix: ScoreMatrix, asked: pd.DataFrame) -> Predictions:
    """For new mixes: per target, ridge regression on the logs of each amount and of the total."""

    def logs(mixes: list[str]) -> np.ndarray:
        sizes = amounts(mixes, list(matrix.amounts.columns)).to_numpy()
        return np.log1p(np.c_[sizes, sizes.sum(axis=1)])

    fit = RidgeCV(np.logspace(-3, 4, 15), alpha_per_target=True)
    found = fit.fit(logs(matrix.mixes), matrix.scores).predict(logs(list(asked["mix"])))
    yield "ridge", found[np.arange(len(asked)), matrix.locate(asked)[1]].clip(0, 1)


def imputers(matrix: ScoreMatrix, asked: pd.DataFrame) -> Predictions:
    """For missing cells: each imputer with the runs as its samples, and with the targets."""
    wide, cells = pd.DataFrame(matrix.scores), matrix.locate(asked)
    for name, impute in {"KNNImputer": knn, "Gaussian": gaussian}.items():
        yield name, impute(wide).to_numpy()[cells]
        yield f"{name}, transposed", impute(wide.T).to_numpy().T[cells]
