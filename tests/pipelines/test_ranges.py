"""Metrics that do not run from 0 to 1, or where lower is better, from reading to a served model."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import mlflow
import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred import InputError


class Case(NamedTuple):
    """A metric that is `worst + (best - worst) * accuracy`."""

    read: dict
    worst: float
    best: float
    ends: tuple

    def of(self, accuracy):
        return self.worst + (self.best - self.worst) * accuracy

    @property
    def words(self):
        return f"{'higher' if self.best > self.worst else 'lower'} is better"


CASES = {
    "correlation": Case({"metric": "spearman"}, -1, 1, (-1, 1)),
    "rating": Case({"range": [1, 5]}, 1, 5, (1, 5)),
    "severity": Case({"range": [1, 5], "higher_is_better": False}, 5, 1, (1, 5)),
    "perplexity": Case({"metric": "perplexity"}, 400, 0, (0, np.inf)),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture(scope="module")
def accuracies():
    """Sixteen mixes, in which a target gains from its own data."""
    rng, rows = np.random.default_rng(0), []
    for number, sizes in enumerate(rng.choice([0, 200, 1000, 3000], (16, 3))):
        mix = {"en": 1000 + number, **dict(zip(["de", "hi", "sw"], sizes, strict=True))}
        text = ",".join(f"{pivot}:{size}" for pivot, size in mix.items() if size)
        for place, target in enumerate(["en", "de", "fr", "hi", "sw", "ur"]):
            gain = 0.03 * np.log1p(mix.get(target, 0)) + rng.normal(0, 0.003)
            rows.append((text, target, 0.55 - 0.06 * place + gain))
    return pd.DataFrame(rows, columns=["mix", "target", "score"])


def scored(accuracies, case):
    return accuracies.assign(score=case.of(accuracies["score"]))


@each_case
def test_a_plan_improves_the_score_on_its_own_scale(accuracies, case):
    trained = perfpred.train(perfpred.read_scores(scored(accuracies, case), **case.read))
    width = abs(case.best - case.worst)
    plan = perfpred.plan(trained, "sw", mix="en:1000", floors=case.of(0.48))
    (target,) = plan.targets.itertuples()
    assert max(plan.add, key=plan.add.get) == "sw" and plan.floors_met
    assert plan.before == pytest.approx(case.of(0.31), abs=0.03 * width)
    assert plan.after == pytest.approx(case.of(0.495), abs=0.01 * width)
    assert 0.9 <= target.probability < 0.93
    assert plan.gain == pytest.approx(abs(plan.after - plan.before), abs=0.02 * width)
    assert target.floor == pytest.approx(case.of(0.48))
    assert case.ends[0] <= target.after_lower < target.after < target.after_upper <= case.ends[1]
    assert (plan.curve["lower"] <= plan.curve["upper"]).all()
    assert case.words in plan.summary and plan.higher_is_better == (case.best > case.worst)
    assert not perfpred.plan(trained, "sw", mix="en:1000", floors=case.of(0.9)).floors_met
    # A score with no bound can be several times worse in a small language.
    most = 0.5 if np.isfinite(case.ends[1]) else 1
    assert 0.01 < perfpred.next_languages(trained, "yo,ta", k=1).before / width < most


@each_case
def test_a_report_says_which_way_is_better(accuracies, case, tmp_path):
    table = perfpred.read_scores(scored(accuracies, case), **case.read)
    mix, page = accuracies["mix"][0], tmp_path / "page.html"
    options = {"targets": "yo", "mix": mix, "threshold": case.of(0.6), "predictor": "additive"}
    scores = perfpred.write_report(table, page, **options).scores.set_index("target")
    assert (scores["verdict"]["en"], scores["verdict"]["ur"]) == ("likely", "unlikely")
    assert scores["score"]["en"] == pytest.approx(case.of(accuracies["score"][0]))
    assert case.words in page.read_text().partition("</header>")[0].rpartition("<h1>")[2]
    digits = int(re.search(r'"digits":(\d)', page.read_text())[1])
    assert 100 < abs(case.best - case.worst) * 10**digits < 10_000


def test_an_unknown_direction_stops_a_plan_but_not_a_choice_of_languages(accuracies):
    trained = perfpred.train(perfpred.read_scores(accuracies, metric="toxicity_index_7"))
    assert perfpred.next_languages(trained, "yo,ta", k=1).languages
    with pytest.raises(InputError, match="--lower-is-better"):
        perfpred.plan(trained, "sw", budget=500)


@pytest.mark.parametrize("name", ["correlation", "severity"])
def test_the_stages_and_the_logged_model_keep_the_range(accuracies, name, here, stage, cli):
    case = CASES[name]
    scored(accuracies, case).to_csv(f"{name}.csv", index=False)
    here.edit(
        "tasks:", f"tasks:\n  {name}: {json.dumps({'scores': f'{name}.csv', 'read': case.read})}"
    )
    for step in ("prepare", "features", "train"):
        output = stage(step, "--task", name, "--dvc")
    saved, mix = f"outputs/tasks/{name}/predictor", accuracies["mix"][0]
    model = mlflow.pyfunc.load_model(re.search(r"models:/\S+\w", output)[0])
    answer = model.predict(pd.DataFrame({"target": ["ur"], "mix": [mix]}))
    width = abs(case.best - case.worst)
    assert answer["predicted"][0] == pytest.approx(case.of(0.25), abs=0.1 * width)

    asked = ["--targets", "ur", "--mix", mix, "--threshold", str(case.of(0.01))]
    for output in (
        stage("predict", "--trained", saved, *asked),
        cli("predict", saved, *asked).stdout,
    ):
        assert " likely" in output and case.words in output
    floor = ["--floors", str(case.of(0.01)), "--out", "plan.json"]
    assert case.words in stage("plan", "--trained", saved, *asked[:4], *floor)
    assert json.loads(Path("plan.json").read_text())["floors_met"]


def test_rank_and_a_test_file_follow_the_reading_options(accuracies, here, stage):
    Path("models.csv").write_text("model,en,de\nworse,4,3\nbetter,2,1\n")
    here.edit("scores: data/bundled/harness", "read: {range: [1, 5], higher_is_better: false}")
    assert "lead of better" in stage("rank", "--task", "models.csv")
    ratings = scored(accuracies, CASES["rating"])
    ratings[6:].to_csv("train.csv", index=False)
    ratings[:6].to_csv("test.csv", index=False)
    here.edit("tasks:", "tasks:\n  split: {scores: train.csv, read: {range: [1, 5]}}")
    stage("evaluate", "--task", "split", "--test", "test.csv", "--predictors", "additive")
    assert here.runs("evaluate split")[0].data.metrics["test_mae"] < 0.15
