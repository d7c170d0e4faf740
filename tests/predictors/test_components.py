"""A new component needs nothing but its file and its line."""

import re
from pathlib import Path

import pandas as pd
import pytest

import perfpred
from perfpred.predictors.auto.component import Component, Estimates, Kind
from perfpred.predictors.auto.components import COMPONENTS

GUIDE = Path(__file__).parents[2] / "docs" / "extending.md"


@pytest.fixture
def add():
    before = list(COMPONENTS)
    yield COMPONENTS.append
    COMPONENTS[:] = before


def test_the_guides_component_is_weighed_and_saved(add, simulate, tmp_path, caplog):
    scores = simulate("pivots")
    perfpred.train(scores).save(tmp_path / "without")
    (code,) = re.findall(r"```python\n([^`]*RunMean[^`]*)```", GUIDE.read_text(encoding="utf-8"))
    exec(code, names := {"__name__": __name__})
    add(names["RunMean"])

    trained = perfpred.train(scores)
    weights = trained.predictor.blend(trained.predictor.matrices[0], Kind.NEW_LANGUAGE).weights
    assert list(weights) == ["transfer", "additive", "run mean"]
    assert weights["run mean"] > 0
    assert sum(weights.values()) == pytest.approx(1)
    trained.save(tmp_path / "with")
    for folder, refits in {"with": 0, "without": 1}.items():
        found = perfpred.load(tmp_path / folder).predict("ja")
        pd.testing.assert_frame_equal(found, trained.predict("ja"))
        assert caplog.text.count("fitted again") == refits


def test_a_component_sees_the_other_tasks_but_nothing_that_its_fold_holds_out(add, simulate):
    seen = []

    class Spy(Component):
        name, kinds = "spy", (Kind.NEW_LANGUAGE,)

        def predict(self, data, block):
            seen.append((data.table.frame, block.targets))
            return Estimates({})

    add(Spy)
    scores = simulate("models", runs=3)
    perfpred.train(pd.concat([scores.assign(task="a"), scores.assign(task="b")]))
    assert len(seen) == 10
    for frame, asked in seen:
        assert not frame["target"].isin(asked).any()
        assert frame["task"].value_counts().to_dict() == dict.fromkeys("ab", 3 * (14 - len(asked)))
