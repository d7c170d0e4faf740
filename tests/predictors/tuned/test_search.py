import json
import subprocess
import sys

import pytest

from perfpred.errors import InputError
from perfpred.predictors.tuned import Search


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"trails": 3}, "Did you mean trials"),
        ({"trials": 0}, "tune.trials"),
        ({"trials": 10**6}, "1000"),
        ({"time_limit": float("nan")}, "tune.time_limit"),
        ({"protocol": "mixs"}, "Did you mean mixes"),
        ({"space": {}}, "tune.space"),
        ({"space": {"maxdepth": [2]}}, "Did you mean max_depth"),
        ({"space": {"max_depth": []}}, "at least 1"),
        ({"space": {"max_depth": [2.5]}}, "whole numbers"),
        ({"space": {"max_depth": {"low": 5, "high": 2}}}, "above high"),
        ({"space": {"max_depth": {"low": 2, "hihg": 5}}}, "Did you mean high"),
        ({"space": {"gamma": {"low": 0, "high": 1, "log": True}}}, "above 0"),
        ({"space": {"subsample": [1.5]}}, "from 0.01 to 1"),
        ({"space": {"subsample": ["most"]}}, "takes numbers"),
        ({"space": {"pivot_features": ["data_only"]}}, "Did you mean data-only"),
    ],
)
def test_bad_settings_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Search.of(given)


def test_settings_survive_json():
    assert Search.of(json.loads(Search().model_dump_json())) == Search()


def test_the_storage_is_never_shown():
    given = {"storage": "postgresql://me:hunter2@127.0.0.1/studies"}
    search = Search.of(given)
    assert "hunter2" not in f"{search} {dict(search)} {search.model_dump()}"
    with pytest.raises(ValueError, match="trials") as refusal:
        Search(**given, trails=3)
    assert "hunter2" not in str(refusal.value)


def test_settings_need_no_optuna():
    code = "import sys, perfpred.predictors.tuned; sys.exit('optuna' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
