"""Run independent jobs side by side."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from perfpred.progress import track

T = TypeVar("T")
R = TypeVar("R")


def run_all(work: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """`work(item)` for each item, in order, on every core.

    Threads serve by default, since XGBoost and NumPy release the interpreter lock and threads
    cost nothing to start. A surrounding `joblib.parallel_config` sends the jobs elsewhere.
    """
    with threadpool_limits(1):
        jobs = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        results = jobs(delayed(work)(item) for item in items)
        return list(track(results, description, total=len(items)))
