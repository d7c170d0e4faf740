"""Plans and equal splits, really trained and scored on SIB-200 with XLM-R; gains in points.

Each of 24 sets of four targets starts from 100 English sentences, with a budget of 300. Half the
sets are drawn from the pivots and half from all targets. Each set has five seeds of its own,
so that sets share no lucky sample with one another or with the table. Needs the collect extra.
"""

import numpy as np
import pandas as pd

from perfpred.collect import collect_scores
from perfpred.planning import plan
from perfpred.predictors import train
from perfpred.scores import parse_mix

ENCODER, SETTINGS = "FacebookAI/xlm-roberta-base", {"layer": 8, "precision": "bfloat16"}
CURRENT, BUDGET, SETS, SEEDS = "eng_Latn:100", 300, 12, 5


def make_plans():
    trained = train("sib200/xlmr-mixes")
    table, rng = trained.table, np.random.default_rng(0)
    for source, keys in {"pivots": table.pivots, "all targets": table.targets}.items():
        for _ in range(SETS):
            targets = [table.labels[key] for key in rng.choice(keys, 4, replace=False)]
            yield source, targets, plan(trained, targets, budget=BUDGET, mix=CURRENT)


def measure():
    rows = []
    for number, (source, targets, found) in enumerate(make_plans()):
        mixes = sorted({CURRENT, found.mix, *found.alternatives["mix"]})
        seeds = range(100 + SEEDS * number, 100 + SEEDS * (number + 1))
        runs = collect_scores(ENCODER, mixes=mixes, targets=targets, seeds=seeds, **SETTINGS)
        means = runs.groupby(runs["mix"].map(parse_mix))["score"].mean()
        rivals = found.alternatives[["strategy", "mix", "gain"]].to_numpy().tolist()
        for rival, mix, predicted in [["current mix", CURRENT, found.gain], *rivals]:
            measured = means[parse_mix(found.mix)] - means[parse_mix(mix)]
            rows.append((source, rival, 100 * predicted, 100 * measured, found.cost))
    gains = pd.DataFrame(rows, columns=["targets from", "over", "predicted", "measured", "cost"])
    gains["error"] = (gains["predicted"] - gains["measured"]).abs()
    for keys in (["over"], ["targets from", "over"]):
        yield (
            gains.groupby(keys, sort=False)
            .agg(
                sets=("cost", "size"),
                spent=("cost", "mean"),
                predicted=("predicted", "mean"),
                measured=("measured", "mean"),
                stderr=("measured", "sem"),
                error=("error", "mean"),
                wins=("measured", lambda gain: (gain > 0).sum()),
                losses=("measured", lambda gain: (gain < 0).sum()),
            )
            .reset_index()
        )
