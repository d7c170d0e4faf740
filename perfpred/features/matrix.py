"""The paper's feature matrices (sections 3.1 and 5.1)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.features import Profile
from perfpred.scores.matrix import amounts
from perfpred.scores.mixes import split_mix

PivotFeatures = Literal["none", "all", "data-only"]
Matrix = npt.NDArray[np.float32]

TARGET_FEATURES = ["Data Size", "Well Rep Feat"]
PAIR_FEATURES = ["Pivot Overlap", "Pivot Distance"]
AMOUNT_FEATURE = "Finetuning Data Size"


def single_pivot_features(cells: pd.DataFrame, profile: Profile) -> Matrix:
    """The target's two features and the pair's two, which are missing without a lone pivot."""
    target, targets = pd.factorize(cells["target"])
    mix, mixes = pd.factorize(cells["mix"])
    pivots = [split_mix(text) for text in mixes]
    lone = [number for number, sizes in enumerate(pivots) if len(sizes) == 1]
    pair = np.full((len(mixes), len(targets), 2), np.nan)
    if lone:
        keys = [next(iter(pivots[number])) for number in lone]
        pair[lone, :, 0] = profile.overlap(keys, list(targets))
        pair[lone, :, 1] = profile.distance(keys, list(targets))
    own = _target_features(list(targets), profile)
    return np.hstack([own[target], pair[mix, target]], dtype=np.float32)


def mix_features(
    cells: pd.DataFrame, profile: Profile, pivots: Sequence[str], variant: PivotFeatures
) -> Matrix:
    """The target's two features, the amount per pivot and, unless `none`, two more per pivot."""
    target, targets = pd.factorize(cells["target"])
    mix, mixes = pd.factorize(cells["mix"])
    sizes = amounts(list(mixes), pivots).to_numpy(np.float32)[mix]
    blocks = [_target_features(list(targets), profile)[target], sizes]
    if variant != "none":
        for pair in (
            profile.overlap(list(targets), pivots),
            profile.distance(list(targets), pivots),
        ):
            block = pair.astype(np.float32)[target]
            blocks.append(np.where(sizes > 0, block, 0) if variant == "data-only" else block)
    return np.hstack(blocks, dtype=np.float32)


def feature_names(pivots: Sequence[str], variant: PivotFeatures) -> list[tuple[str, str]]:
    """The group and the pivot of each column; no `pivots` stands for the single-pivot matrix."""
    if not pivots:
        return [(group, "") for group in TARGET_FEATURES + PAIR_FEATURES]
    groups = [AMOUNT_FEATURE, *([] if variant == "none" else PAIR_FEATURES)]
    per_pivot = [(group, pivot) for group in groups for pivot in pivots]
    return [(group, "") for group in TARGET_FEATURES] + per_pivot


def _target_features(targets: Sequence[str], profile: Profile) -> Matrix:
    return profile.describe(targets)[["data_size", "well_rep"]].to_numpy(np.float32)
