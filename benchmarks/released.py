"""Answer the cases of `benchmarks.library` with the perfpred of another checkout.

That benchmark runs this file with the checkout on `PYTHONPATH`, so it uses only what 0.1.0 has.
It reads a JSON list of cases, and writes a list of their answers.
"""

import json
import sys

import numpy as np
import pandas as pd

import perfpred
from perfpred.scores import CELL, Metric, ScoreTable


def answer(case: dict) -> dict[str, list]:
    known, asked = pd.DataFrame(case["known"]).assign(stderr=np.nan), pd.DataFrame(case["asked"])
    labels = {key: key for key in known["target"]}
    scores = ScoreTable(known, {"": Metric(**case["metric"])}, labels)
    trained = perfpred.train(scores, model=case["profile"])
    found = trained.predict_cells(asked[CELL], threshold=case["threshold"])
    sure = [found["probability"] >= 0.9, found["probability"] <= 0.1]
    found["verdict"] = np.select(sure, ["likely", "unlikely"], "test first")
    return found[["predicted", "lower", "upper", "verdict"]].to_dict("list")


if __name__ == "__main__":
    json.dump([answer(case) for case in json.load(sys.stdin)], sys.stdout)
