"""What a table's other tasks and models say about each language's level."""

from collections.abc import Sequence

import pandas as pd

from perfpred.predictors.auto.grid import PLAIN
from perfpred.predictors.baselines import additive_effects
from perfpred.predictors.sheets import Sheet

MOST = 8


def related_levels(sheets: Sequence[Sheet], number: int) -> pd.DataFrame:
    """Levels by language and script, in the other sheets that share most targets with this one."""
    own = sheets[number].targets
    shared = {n: own.isin(sheet.targets).sum() for n, sheet in enumerate(sheets) if n != number}
    levels = {}
    for other in sorted(shared, key=lambda n: -shared[n])[:MOST]:
        if shared[other] >= 3:
            sheet = sheets[other]
            by_target = pd.Series(additive_effects(sheet.scores)[1])
            levels[other] = by_target.groupby(sheet.targets.str[:PLAIN].to_numpy()).mean()
    return pd.DataFrame(levels)
