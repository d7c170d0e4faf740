"""Small simulated tables of each kind, with a structure that a predictor can learn."""

import numpy as np
import pandas as pd
import pytest

LEVELS = {
    "en": 0.86, "de": 0.82, "fr": 0.83, "es": 0.84, "ru": 0.79, "bg": 0.8, "el": 0.77,
    "tr": 0.74, "ar": 0.73, "hi": 0.71, "ur": 0.66, "sw": 0.62, "vi": 0.76, "fi": 0.78,
}  # fmt: skip
PIVOTS = ["en", "de", "ru", "hi", "tr", "ar"]


def simulate(kind, *, runs=24, seed=0):
    rng = np.random.default_rng(seed)
    rows = []
    for run in range(len(PIVOTS) if kind == "pivots" else runs):
        offset = rng.normal(0, 0.04)
        if kind == "pivots":
            names, own = {"pivot": PIVOTS[run]}, {PIVOTS[run]: 1000}
        elif kind == "models":
            names, own = {"model": f"model-{run:02}"}, {}
        else:
            own = {p: int(rng.integers(50, 5000)) for p in rng.choice(PIVOTS, 3, replace=False)}
            names = {"mix": ",".join(f"{p}:{n}" for p, n in own.items())}
            offset = 0.03 * np.log(sum(own.values()) / 7000)
        for target, level in LEVELS.items():
            gain = 0.008 * np.log1p(own.get(target, 0))
            score = level - 0.05 + offset + gain + rng.normal(0, 0.004)
            rows.append({**names, "target": target, "score": score})
    return pd.DataFrame(rows)


@pytest.fixture(name="simulate", scope="session")
def simulate_fixture():
    return simulate
