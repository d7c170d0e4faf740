"""One thin module per stage, run by `mlflow run` and by `dvc repro`."""

import os

from perfpred.startup import collect_garbage_rarely

# Folds already run side by side. On a busy machine, as with two runs at once, BLAS's own threads
# wait on one another and make small matrices many times slower. NumPy reads this as it loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
collect_garbage_rarely()
