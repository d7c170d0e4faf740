"""The baseline of `benchmarks.speed`: the paper's method, written the plain way.

It builds three columns for each of 87 possible pivots in Python loops, as LITMUS does, and fits
one fold after another: `python -m benchmarks.recipe TABLE PROTOCOL [FOLDS TO RUN]`.
"""

import sys

import numpy as np
from sklearn.preprocessing import MinMaxScaler
from xgboost import XGBRegressor

from perfpred import read_scores
from perfpred.features import load_profile
from perfpred.protocols import split

POSSIBLE_PIVOTS = 87


def main(name: str, protocol: str, most: str = "") -> None:
    table, profile = read_scores(name), load_profile("xlmr")
    others = [key for key in profile.measures["data_size"].languages if "_" in key]
    pivots = list(dict.fromkeys(table.pivots + others))[:POSSIBLE_PIVOTS]
    own = profile.describe(table.targets)[["data_size", "well_rep"]].T.to_dict("list")
    overlap, distance = (
        {
            target: dict(zip(pivots, row, strict=True))
            for target, row in zip(table.targets, pair(table.targets, pivots), strict=True)
        }
        for pair in (profile.overlap, profile.distance)
    )

    def features(mix: str, target: str) -> list[float]:
        sizes = table.mixes[mix]
        row = list(own[target])
        for pivot in pivots if table.kind == "mixes" else sizes:
            row += [overlap[target][pivot], distance[target][pivot]]
            row += [sizes.get(pivot, 0)] * (table.kind == "mixes")
        return row

    frame = table.frame
    x = np.array([features(*cell) for cell in zip(frame["mix"], frame["target"], strict=True)])
    y, errors = frame["score"].to_numpy(), []
    for fold in split(table, protocol).folds[: int(most) if most else None]:
        train, scaler = fold.train(len(table)), MinMaxScaler()
        regressor = XGBRegressor(learning_rate=0.1, max_depth=10, n_estimators=100)
        regressor.fit(scaler.fit_transform(x[train]), y[train])
        errors.append(
            np.abs(regressor.predict(scaler.transform(x[fold.test])) - y[fold.test]).mean()
        )
    print(np.mean(errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
