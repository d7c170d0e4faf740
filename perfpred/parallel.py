"""Run independent jobs side by side, here or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial

from threadpoolctl import ThreadpoolController
lazy from joblib import Parallel, delayed, parallel_config

from perfpred.errors import PerfpredError
from perfpred.progress import track

CONNECT_SECONDS, WORKER_SECONDS = 5, 10

_in_job = ContextVar("in_job", default=False)


def run_all[T, R](work: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """`work(item)` for each item, in order, on every core or on the surrounding `cluster`.

    Threads serve by default, since XGBoost and NumPy release the interpreter lock and threads
    cost nothing to start. Inside a job the cores are already busy, so the items run in turn.
    """
    if _in_job.get():
        return [work(item) for item in items]
    with one_thread():
        jobs = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        # Dask would keep a large argument on one worker only, and lose it with that worker.
        results = jobs(delayed(partial(_job, work, item))() for item in items)
        return list(track(results, description, total=len(items)))


def track_outermost[T](items: Iterable[T], description: str, *, total: int) -> Iterable[T]:
    """`track`, except inside a job, where `run_all` already shows the progress."""
    return items if _in_job.get() else track(items, description, total=total)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the jobs of `run_all` to the Dask scheduler at `address`; with none, keep them here.

    The workers need the same version of perfpred.
    """
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise PerfpredError(
            "Dask needs an extra. In perfpred's folder: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PerfpredError(
            f"No Dask scheduler answers at {address}. Give a running one as tcp://HOST:PORT, "
            "or unset PERFPRED_SCHEDULER to work on this machine."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise PerfpredError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from error
        try:
            with parallel_config("dask", client=client):
                yield
        except CancelledError as error:
            raise PerfpredError(
                f"The Dask scheduler at {address} went away. Restart it, and run this again."
            ) from error


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS on one thread: on many small matrices, more only wait for each other."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (SciPy has its own BLAS, which must be loaded to be found.)

    return ThreadpoolController()


def _job[T, R](work: Callable[[T], R], item: T) -> R:
    token = _in_job.set(True)
    try:
        return work(item)
    finally:
        _in_job.reset(token)
