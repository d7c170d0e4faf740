"""What a table's other tasks and models say about each language's level."""

import heapq
from collections.abc import Sequence

import pandas as pd

from perfpred.predictors.auto.grid import PLAIN
from perfpred.predictors.sheets import Sheet

MOST = 8


def related_levels(sheets: Sequence[Sheet], number: int) -> pd.DataFrame:
    """Levels by language and script, in the other sheets that share most targets with this one."""
    own = sheets[number].target_set
    shared = {n: len(own & sheet.target_set) for n, sheet in enumerate(sheets) if n != number}
    levels = {}
    for other in heapq.nlargest(MOST, shared, key=shared.__getitem__):
        if shared[other] >= 3:
            sheet = sheets[other]
            languages = sheet.targets.str[:PLAIN].to_numpy()
            levels[other] = pd.Series(sheet.effects[1]).groupby(languages).mean()
    return pd.DataFrame(levels)
