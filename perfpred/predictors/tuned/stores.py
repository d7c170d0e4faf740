"""Where studies are kept, with locks that end with the process that holds them."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import filelock
import optuna
import sqlalchemy
from pydantic import SecretStr

from perfpred.downloads import cache_folder
from perfpred.errors import InputError, PerfpredError

CACHE = "cache"
FORMS = "sqlite:///studies.db or postgresql://USER@HOST/DATABASE"
POSTGRESQL = {
    "connect_timeout": 5,
    # Lets the server free the locks of a machine that has gone silent, after about a minute.
    "options": "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3",
}

Lock = Callable[[str, bool], AbstractContextManager[bool]]
"""Takes a name and whether to wait for it, and yields whether it is now held."""


@dataclass(frozen=True)
class Store:
    """A study, and the locks through which its workers share out the trials."""

    study: optuna.Study
    lock: Lock


@contextmanager
def open_study(address: SecretStr | None, name: str) -> Iterator[Store]:
    """The study with this name, created if need be; in memory if there is no address."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    if address is None:
        yield Store(optuna.create_study(study_name=name), lambda *_: nullcontext(True))
        return
    url = _parse(address.get_secret_value())
    try:
        with _connect(url, name) as store:
            yield store
    except (sqlalchemy.exc.DBAPIError, optuna.exceptions.StorageInternalError) as error:
        place = sqlalchemy.URL.create(
            url.get_backend_name(), host=url.host, port=url.port, database=url.database
        )
        cause = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
        raise PerfpredError(
            f"The studies at {place} cannot be used ({str(cause).splitlines()[0]}). "
            "Check the storage and its address, then run again: finished trials are kept."
        ) from None


def _parse(address: str) -> sqlalchemy.URL:
    if address == CACHE:
        return sqlalchemy.URL.create("sqlite", database=str(cache_folder() / "studies.db"))
    # A malformed address is not quoted: any part of it may be the password.
    malformed = InputError(f"Write the storage as {FORMS}, with any @ in a password as %40.")
    try:
        url = sqlalchemy.make_url(address)
    except sqlalchemy.exc.ArgumentError, ValueError:
        raise malformed from None
    if url.get_backend_name() == "sqlite" and url.database and not (url.host or url.username):
        return sqlalchemy.URL.create("sqlite", database=str(Path(url.database).expanduser()))
    if url.get_backend_name() in ("postgresql", "postgres") and address.count("@") <= 1:
        return url.set(drivername="postgresql+psycopg")
    raise malformed


@contextmanager
def _connect(url: sqlalchemy.URL, name: str) -> Iterator[Store]:
    lock: Lock
    if url.get_backend_name() == "sqlite":
        options: dict[str, object] = {"timeout": 60}
        lock = partial(_file_lock, Path(f"{url.database}.locks"))
    else:
        options = {key: value for key, value in POSTGRESQL.items() if key not in url.query}
        lock = partial(_advisory_lock, _lock_engine(url, options))
    # Workers would race to create the tables.
    with lock("schema", True):
        storage = optuna.storages.RDBStorage(
            url.render_as_string(hide_password=False), {"connect_args": options}
        )
        study = optuna.create_study(storage=storage, study_name=name, load_if_exists=True)
    try:
        yield Store(study, lock)
    finally:
        storage.engine.dispose()


@contextmanager
def _file_lock(folder: Path, name: str, wait: bool) -> Iterator[bool]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / name).acquire(blocking=wait)
    except filelock.Timeout:
        yield False
    else:
        with held:
            yield True


def _lock_engine(url: sqlalchemy.URL, options: dict[str, object]) -> sqlalchemy.Engine:
    """An engine with no pool, so that leaving a connection frees its locks."""
    try:
        return sqlalchemy.create_engine(
            url, connect_args=options, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT"
        )
    except ImportError:
        raise PerfpredError(
            "PostgreSQL needs an extra. In perfpred's folder: pip install '.[cluster]'"
        ) from None


@contextmanager
def _advisory_lock(engine: sqlalchemy.Engine, name: str, wait: bool) -> Iterator[bool]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    take = sqlalchemy.func.pg_advisory_lock if wait else sqlalchemy.func.pg_try_advisory_lock
    with engine.connect() as connection:
        taken = connection.scalar(take(sqlalchemy.literal(key, sqlalchemy.BigInteger)))
        yield wait or bool(taken)
