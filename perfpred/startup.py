"""Settings for a process that runs one command or stage, and exits. The library leaves them be."""

import atexit
import gc
import sys
from functools import cache

ALLOCATIONS = 50_000
"""Between two searches for reference cycles. Python's own figure is 2,000."""


@cache
def collect_garbage_rarely() -> None:
    """Spare the collector the objects of pandas and MLflow, which live as long as the process.

    Walking them during the imports, and again at exit, is a third of a short command's time.
    """
    gc.set_threshold(ALLOCATIONS)
    atexit.register(_freeze)


def _freeze() -> None:
    # Triton, which torch brings, would list its objects as leaks.
    if "triton" not in sys.modules:
        gc.freeze()
