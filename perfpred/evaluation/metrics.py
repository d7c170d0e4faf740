"""Errors and interval quality of held-out predictions, on the 0-1 scale."""

import numpy as np
import pandas as pd


def summarise(rows: pd.DataFrame, *, by_language: bool, coverage: float) -> dict[str, float]:
    """The metrics of one predictor under one protocol.

    With `by_language`, each language weighs the same, as in the paper's E2.
    """
    losses = losses_of(rows, coverage)
    means = losses.groupby(rows["target"]).mean().mean() if by_language else losses.mean()
    means["rmse"] = np.sqrt(means["rmse"])
    return means.to_dict()


def losses_of(rows: pd.DataFrame, coverage: float) -> pd.DataFrame:
    """Each row's share in each metric; those of intervals are missing where there is none."""
    score = rows["score"]
    error = rows["predicted"] - score
    lower, upper = (rows.get(bound, score * np.nan) for bound in ("lower", "upper"))
    outside = (lower - score).clip(lower=0) + (score - upper).clip(lower=0)
    return pd.DataFrame(
        {
            "mae": error.abs(),
            "rmse": error**2,
            "coverage": (outside <= 1e-12).where(outside.notna()).astype(float),
            "width": upper - lower,
            # Gneiting and Raftery (2007): the width, plus a penalty for each miss.
            "interval_score": upper - lower + 2 / (1 - coverage) * outside,
        }
    )
