"""Read a model's pre-training sizes, and turn them into the paper's Data Size."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.features.corpora import by_key
from perfpred.features.measure import Measure

Sizes = str | Path | Mapping[str, float] | pd.Series


def read_sizes(source: Sizes) -> pd.Series:
    """The amount of pre-training data by key."""
    if isinstance(source, str | Path):
        source = pd.read_csv(source, index_col=0, keep_default_na=False).iloc[:, 0]
    sizes = pd.Series(source)
    return by_key(sizes, sizes.index.to_series())


def log_sizes(sizes: pd.Series) -> Measure:
    """log10 of each size. Chinese that is listed once is taken to hold both of its scripts."""
    logs = np.log10(sizes.sort_values(ascending=False, kind="stable"))
    if "zho_Hans" in logs and "zho_Hant" not in logs:
        logs["zho_Hant"] = logs["zho_Hans"]
    return Measure.of(logs)
