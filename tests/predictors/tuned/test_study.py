import json
import os
import random
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import optuna
import pytest

from perfpred.errors import InputError, PerfpredError
from perfpred.predictors.tuned import Search
from perfpred.predictors.tuned.study import run_study
from perfpred.scores import read_scores

PASSWORD = "hunter2"
WORKER = """
import json, sys
from perfpred.evaluation.tuning import tune

def report(trial):
    if not trial.resumed:
        print(trial.number, flush=True)

tune(sys.argv[1], model="xlmr", search=json.loads(sys.argv[2]), on_trial=report)
"""


@pytest.fixture
def study(table, profile, quick):
    def run(scores=table, *, on_trial=None, **changes):
        return run_study(scores, profile, Search.of(quick | changes), seed=0, on_trial=on_trial)

    return run


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/new {{1}}/studies.db"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def postgresql():
    """The address of a new server on loopback. PostgreSQL refuses to run as root."""
    programs, port = max(Path("/usr/lib/postgresql").glob("*/bin")), free_port()
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *args):
            subprocess.run(
                [programs / program, "-D", "db", *args], cwd=folder, user=user, check=True
            )

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        run("initdb", "--username=me", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql+psycopg://me:{PASSWORD}@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def start_worker(noisy, quick, tmp_path):
    """Start `tune` in a process that prints the number of each trial that it runs."""
    noisy.to_csv(tmp_path / "scores.csv", index=False)
    started = []

    def start(**changes):
        search = json.dumps(quick | {"outer_folds": 2} | changes)
        command = [sys.executable, "-c", WORKER, tmp_path / "scores.csv", search]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.communicate()


def results(outcome):
    return [(trial.number, trial.state, trial.mae, trial.params) for trial in outcome.trials]


def stored_numbers(storage):
    """The trial numbers in each stored study."""
    storage = storage.replace("{", "{{").replace("}", "}}")  # Optuna takes it for a template.
    studies = (
        optuna.load_study(study_name=name, storage=storage)
        for name in optuna.get_all_study_names(storage)
    )
    return [sorted(trial.user_attrs["number"] for trial in study.trials) for study in studies]


def test_the_defaults_come_first_even_outside_the_space(study):
    first = study(trials=1).trials[0]
    assert first.params == {"learning_rate": 0.1, "max_depth": 10, "n_estimators": 100}


def test_weak_trials_are_pruned_and_never_chosen(study):
    outcome = study(trials=12)
    pruned = [trial.params for trial in outcome.trials if trial.state == "pruned"]
    assert pruned
    assert outcome.params not in pruned


def test_importances_single_out_the_setting_that_matters(study):
    space = {"n_estimators": {"low": 1, "high": 20}, "reg_alpha": {"low": 0, "high": 1e-6}}
    shares = study(space=space, trials=15).importances()
    assert shares["n_estimators"] > shares["reg_alpha"]
    assert sum(shares.values()) == pytest.approx(1)


def test_the_variant_is_searched_for_mixes_alone(study, noisy):
    mixes = noisy.assign(mix=noisy["pivot"] + ":100,vi:50").drop(columns="pivot")
    space = {"pivot_features": ["none", "data-only"], "n_estimators": [5]}
    tried = study(read_scores(mixes), space=space, trials=6).trials
    assert {trial.params["pivot_features"] for trial in tried} == {"all", "none", "data-only"}
    assert list(study(space=space, trials=1).params) == ["n_estimators"]


def test_a_resumed_study_equals_an_unbroken_one(study, sqlite):
    study(storage=sqlite, trials=3)
    heard = []
    resumed = study(storage=sqlite, on_trial=heard.append)
    assert results(resumed) == results(study())
    assert [trial.resumed for trial in heard] == [True] * 3 + [False] * 5


def test_changed_data_or_settings_start_anew(study, sqlite, noisy):
    changed = noisy.assign(score=noisy["score"].mask(noisy.index == 0, 0.9))
    for options in ({}, {"scores": read_scores(changed)}, {"folds": 2}):
        assert not study(storage=sqlite, trials=1, **options).trials[0].resumed


def test_the_time_limit_counts_earlier_runs(study, sqlite):
    assert [len(study(storage=sqlite, time_limit=1e-9).trials) for _ in range(2)] == [1, 1]


@pytest.mark.slow
def test_kills_at_random_moments_lose_and_repeat_nothing(study, sqlite, start_worker):
    rng, reported = random.Random(0), []
    for _ in range(3):
        worker = start_worker(storage=sqlite, trials=20)
        reported.append(int(worker.stdout.readline()))
        time.sleep(rng.uniform(0, 0.1))
        worker.kill()
        reported += map(int, worker.stdout)
        assert worker.wait() == -signal.SIGKILL
    outcome = study(storage=sqlite, trials=20)
    assert len(set(reported)) == len(reported)
    assert all(outcome.trials[number].resumed for number in reported)
    assert results(outcome) == results(study(trials=20))


@pytest.mark.slow
def test_a_full_disk_is_reported_and_a_rerun_completes(study, sqlite):
    study(storage=sqlite, trials=2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(PerfpredError, match="finished trials are kept"):
            study(storage=sqlite)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert results(study(storage=sqlite)) == results(study())


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("sqlite", marks=pytest.mark.slow),
        pytest.param("postgresql", marks=pytest.mark.server),
    ],
)
def test_workers_share_a_new_storage_and_outlive_one_another(kind, request, start_worker):
    storage = request.getfixturevalue(kind)
    victim, *others = [start_worker(storage=storage, trials=16) for _ in range(3)]
    reported = victim.stdout.readline()
    victim.kill()
    reported += b"".join(worker.stdout.read() for worker in [victim, *others])
    assert [worker.wait() for worker in others] == [0, 0]
    assert len(set(reported.split())) == len(reported.split()) >= 15
    assert stored_numbers(storage) == [list(range(16))] * 3


def assert_refused(study, storage, error, message):
    with pytest.raises(error, match=message) as refusal:
        study(storage=storage)
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.server
def test_a_wrong_password_is_not_shown(study, postgresql):
    assert_refused(study, postgresql.replace(PASSWORD, PASSWORD * 2), PerfpredError, "authentic")


@pytest.mark.server
def test_a_server_that_never_answers_is_given_up_on(study):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1]}/studies"
        assert_refused(study, f"postgresql://me:{PASSWORD}@{place}", PerfpredError, place)


@pytest.mark.parametrize(
    "address",
    [
        f"me:{PASSWORD}@127.0.0.1/studies",
        f"postgresql://me:{PASSWORD}/studies",
        f"postgresql://me:a@{PASSWORD}@127.0.0.1/studies",
        f"mysql://me:{PASSWORD}@127.0.0.1/studies",
        "sqlite://",
    ],
)
def test_a_malformed_address_is_refused_unquoted(study, address):
    assert_refused(study, address, InputError, "Write the storage as")


def test_a_file_that_is_no_database_is_left_alone(study, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine\n" * 100)
    assert_refused(study, f"sqlite:///{path}", PerfpredError, "not a database")
    assert path.read_text() == "mine\n" * 100
