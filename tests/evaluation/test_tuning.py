import json

import numpy as np
import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.evaluation.tuning import tune
from perfpred.scores import read_scores

SEARCH = {"space": {"n_estimators": {"low": 2, "high": 20}}, "trials": 4, "outer_folds": 2}


@pytest.fixture(scope="module")
def noise():
    """Made-up scores with nothing to learn, so that fewer trees do better."""
    languages = ["ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi"]
    cells = pd.MultiIndex.from_product([languages] * 2, names=["pivot", "target"])
    scores = np.random.default_rng(0).uniform(0.3, 0.7, len(cells))
    return cells.to_frame(index=False).assign(score=scores)


@pytest.mark.parametrize("protocol", ["e1", "e2"])
def test_the_difference_is_that_of_the_reported_errors(noise, protocol):
    found = tune(noise, model="xlmr", search=SEARCH | {"protocol": protocol}).metrics()
    assert found["difference"] == pytest.approx(found["tuned_mae"] - found["paper_mae"])
    assert found["difference_lower"] <= found["difference"] <= found["difference_upper"]


def test_a_second_run_finds_every_trial_in_the_cache(noise):
    heard = []
    first = tune(noise, model="xlmr", search=SEARCH, seed=1)
    second = tune(noise, model="xlmr", search=SEARCH, seed=1, on_trial=heard.append)
    assert not first.history["resumed"].any()
    assert [(trial.number, trial.resumed) for trial in heard] == [(n, True) for n in range(4)]
    assert (second.params, second.metrics()) == (first.params, first.metrics())


def test_held_out_scores_reach_no_study(noise):
    def first_fold(scores):
        rows = tune(scores, model="xlmr", search=SEARCH).evaluation.rows
        return rows[(rows["predictor"] == "tuned") & (rows["fold"] == 0)]

    before = first_fold(noise)
    cells = read_scores(noise).frame
    hidden = cells.merge(before, how="left", on=["mix", "target"])["predicted"].notna()
    changed = cells[["mix", "target"]].assign(score=cells["score"].mask(hidden, 0.99))
    after = first_fold(changed.rename(columns={"mix": "pivot"}))
    assert (after["score"] == 0.99).all()
    assert list(after["predicted"]) == list(before["predicted"])


def test_a_test_file_replaces_the_outer_folds(noise):
    test = noise.sample(30, random_state=0)
    results = tune(noise.drop(test.index), search=SEARCH, test=test).evaluation.results
    assert set(zip(results["protocol"], results["cells"], strict=True)) == {("test", 30)}


def test_one_test_score_is_too_few(noise):
    with pytest.raises(InputError, match="too few"):
        tune(noise.iloc[1:], test=noise.head(1))


def test_a_study_is_for_one_task(noise):
    with pytest.raises(InputError, match="--only-task a"):
        tune(pd.concat([noise.assign(task="a"), noise.assign(task="b")]))


def test_a_protocol_without_folds_is_refused(noise):
    with pytest.raises(InputError, match="nothing to tune"):
        tune(noise[noise["pivot"] == "en"], search={"protocol": "mixes"})


def test_the_command_says_when_the_defaults_are_kept(noise, cli, tmp_path):
    noise.to_csv(path := tmp_path / "scores.csv", index=False)
    command = ["tune", path, "--trials", 1, "--outer-folds", 2]
    shown = cli(*command).stdout
    assert "those are kept" in shown
    assert "no clear difference" in shown
    found = json.loads(cli(*command, "--json").stdout)
    assert (found["kept_defaults"], found["difference"], len(found["history"])) == (True, 0, 1)


def test_the_command_refuses_bad_settings(cli):
    result = cli("tune", "sib200/xlmr-pivots", "--trials", 0)
    assert result.exit_code == 2
    assert "trials" in result.stderr
