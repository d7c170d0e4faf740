"""Compare two predictors' errors on the same cells."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd
lazy from scipy.special import stdtrit

from perfpred.scores import RUN

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Difference:
    """One mean absolute error minus another, with its 95% interval: NaN for a single cell."""

    mean: float
    lower: float
    upper: float


def weights_of(cells: pd.DataFrame, protocol: str) -> npt.NDArray[np.float64]:
    """Each cell's share in the error: equal per language under `e2`, and otherwise per cell."""
    if not protocol.startswith("e2"):
        return np.full(len(cells), 1 / len(cells))
    sizes = cells.groupby("target")["target"].transform("size").to_numpy()
    return 1 / sizes / cells["target"].nunique()


def difference(cells: pd.DataFrame, gaps: npt.NDArray[np.float64], protocol: str) -> Difference:
    """The mean of `gaps`, one predictor's absolute error minus the other's for each cell.

    The cells of a target move together, and so do those of a run, so the variance is the sum of
    the two clustered variances. That counts each cell's own noise twice, which errs on the wide
    side. Welch and Satterthwaite's degrees of freedom allow for there being few of either.
    """
    weights = weights_of(cells, protocol)
    mean = float(weights @ gaps)
    shares = weights * (gaps - mean)
    totals = (np.bincount(cells.groupby(keys).ngroup(), shares) for keys in (["target"], RUN))
    parts = [(len(total) * total.var(ddof=1), len(total) - 1) for total in totals if len(total) > 1]
    if not parts:
        return Difference(mean, np.nan, np.nan)
    variance = sum(part for part, _ in parts)
    if variance == 0:
        return Difference(mean, mean, mean)
    freedom = 1 / sum((part / variance) ** 2 / count for part, count in parts)
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance))
    return Difference(mean, mean - margin, mean + margin)
