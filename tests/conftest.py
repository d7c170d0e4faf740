"""Settings and fixtures for the whole suite."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from perfpred.cli.main import main

os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    DVC_NO_ANALYTICS="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

MIRROR = Path(os.environ.get("PERFPRED_MIRROR", "no mirror")).resolve()
IN_CI = bool(os.environ.get("CI"))
AVAILABLE = {
    "mirror": (MIRROR / "microsoft").is_dir(),
    "torch": importlib.util.find_spec("torch") is not None,
    "lm_eval": importlib.util.find_spec("lm_eval") is not None,
    "browser": bool(shutil.which("chromium") and importlib.util.find_spec("playwright")),
    "server": IN_CI,
    "slow": IN_CI,
}


def pytest_collection_modifyitems(items):
    """Files with slow tests come first, so that parallel workers finish together."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def pytest_runtest_setup(item):
    for marker in item.iter_markers():
        if not AVAILABLE.get(marker.name, True):
            pytest.skip(f"marked {marker.name}; .ci/run provides what it needs")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["PERFPRED_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def mirror():
    return MIRROR


@pytest.fixture
def cli():
    """Run `perfpred ARGS...` in this process; a traceback fails the test."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
