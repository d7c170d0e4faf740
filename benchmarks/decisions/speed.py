"""Seconds for the whole `perfpred plan` process over 40 pivots, beside `perfpred predict`."""

import resource
import subprocess
import tempfile
import time

import pandas as pd

from perfpred.predictors import train

REPEATS = 2


def timed(*arguments):
    """The least wall and processor time of a command."""
    times = []
    for _ in range(REPEATS):
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["perfpred", *arguments], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((time.perf_counter() - start, sum(after[:2]) - sum(before[:2])))
    return pd.DataFrame(times, columns=["wall", "processor"]).min()


def measure():
    trained = train("sib200/xlmr-mixes")
    pivots, rows = trained.table.pivots, []
    cases = [(pivots[:4], []), (pivots, []), (pivots, ["--objective=worst", "--floors=0.99"])]
    with tempfile.TemporaryDirectory() as folder:
        trained.save(folder)
        for targets, options in cases:
            asked = [folder, "--targets", ",".join(targets), "--mix", "eng_Latn:100"]
            took = timed("plan", *asked, "--budget", "2000", *options)
            ratio = took["wall"] / timed("predict", *asked)["wall"]
            case = {"targets": len(targets), "options": " ".join(options)}
            rows.append({**case, **took, "plan / predict": ratio})
    yield pd.DataFrame(rows)
