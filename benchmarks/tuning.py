"""Print `tuned` against `paper` on held-out scores, for the named tables or those of `SOURCES`.

A table with an official test split is judged on that, and any other on three folds of `e1`.
"""

import sys
import time

from perfpred.evaluation import evaluate
from perfpred.evaluation.tuning import tuned_minus_paper
from perfpred.scores import datasets

SOURCES = ("sumeval", "xpos", "xnli-15", "massive", "emma", "afrobench", "sib200")
NAMES = list(datasets()["name"])


def compare(name):
    held_out = {"test": f"{name}/test"} if f"{name}/test" in NAMES else {"protocols": "e1:3"}
    start = time.process_time()
    evaluation = evaluate(name, predictors=["tuned", "paper"], **held_out)
    seconds = time.process_time() - start
    results, gap = evaluation.results.set_index("predictor"), tuned_minus_paper(evaluation)
    errors = " | ".join(f"{results.at[row, 'mae']:.4f}" for row in ("mean", "paper", "tuned"))
    interval = f"{gap.mean:+.4f} ({gap.lower:+.4f} to {gap.upper:+.4f})"
    shown = "defaults kept" if gap.lower == gap.upper == 0 else interval
    return f"| `{name}` | {results.at['tuned', 'protocol']} | {errors} | {shown} | {seconds:.0f} |"


if __name__ == "__main__":
    print("| Table | Held out | `mean` | `paper` | `tuned` | Difference (95% interval) | CPU s |")
    print("|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or [n for n in NAMES if n.startswith(SOURCES) and n.count("/") < 2]:
        print(compare(name), flush=True)
