"""Fitting, on a simulated library whose truth is known, and the file that is shipped."""

import numpy as np
import pandas as pd
import pytest

import perfpred
from perfpred.features import language_facts, load_profile
from perfpred.prior import Extrapolation, fitted, load_prior, recognise, sources, usual_targets
from perfpred.prior.fitting import PriorFitter
from perfpred.prior.recognition import CheckDigits
from perfpred.scores import Metric
from perfpred.scores.matrix import ScoreMatrices

ODD = "fin_Latn"


@pytest.fixture(scope="module")
def library():
    """Scores rise with the web's size, but for one language in which every model fails."""
    keys, rng = usual_targets(60), np.random.default_rng(0)
    sizes = language_facts(keys)["web_size"].fillna(6).where(lambda size: size.index != ODD, 6)
    facts = {"corpus": "", "mix": "", "profile": "", "chance": 0.0, "metric": "acc"}
    facts |= {"higher_is_better": True, "bounded": True, "target": keys}
    return pd.concat(
        pd.DataFrame(facts).assign(
            source=source,
            table=source,
            model=model,
            score=0.1 + 0.8 / (1 + np.exp(middle - sizes.to_numpy())) + rng.normal(0, 0.01, 60),
        )
        for source in "abc"
        for model, middle in zip("xyz", rng.uniform(8, 10, 3), strict=True)
    )


def test_the_prior_learns_what_facts_do_not_tell(library):
    run = library.query("source == 'a' and model == 'x'").set_index("target")["score"]
    known, asked = run.nlargest(8), run.nsmallest(52)
    fitter = PriorFitter(library)
    prior = fitter.fit(without=fitter.tables[:1])
    found = Extrapolation(
        prior, load_profile(), Metric(), list(known.index), np.zeros((8, 2)), known.to_numpy()
    )
    medians = found.quantiles(list(asked.index), np.zeros((52, 2)), np.array([0.5]))[:, 0]
    assert np.abs(medians - asked).mean() < 0.4 * np.abs(known.mean() - asked).mean()
    assert medians[asked.index == ODD] < medians[asked.index == "swe_Latn"] - 0.2


def test_no_score_of_a_left_out_source_reaches_the_prior(library):
    def without_a(scores):
        fitter = PriorFitter(scores)
        return fitter.fit(without=[table for table in fitter.tables if table.source == "a"])

    spoiled = library.assign(
        score=library["score"].where(library["source"] != "a", lambda s: 1 - s)
    )
    one, other = without_a(library), without_a(spoiled)
    np.testing.assert_array_equal(one.curves.parameters, other.curves.parameters)
    np.testing.assert_array_equal(one.levels.at([ODD]), other.levels.at([ODD]))


def test_a_run_is_recognised_by_content(library):
    digits = CheckDigits.of(library)
    run = library.query("source == 'b' and model == 'y'")[["target", "score"]][::5]

    def found(scores):
        return digits.runs_by_source(ScoreMatrices(perfpred.read_scores(scores))[0])

    assert found(run.assign(score=(100 * run["score"]).round(1), model="mine")) == {"b": 1}
    assert not found(run.assign(score=run["score"] * 0.98))


def test_the_shipped_prior_is_small_and_has_one_without_each_source():
    assert fitted.PATH.stat().st_size < 5_000_000
    whole = load_prior().levels.at(["eng_Latn", "swa_Latn", "yor_Latn", "aak_Latn"])[:, 0]
    assert (np.diff(whole) < 0).all()
    levels = {load_prior(source).levels.at(["swa_Latn"])[0, 0] for source in sources()}
    assert len(levels) == len(sources()) > 10


@pytest.mark.parametrize("name", ["sib200/xlmr-pivots", "sib200/mbert-mixes", "sib200/llms"])
def test_the_bundled_tables_are_not_in_the_prior(name):
    assert not recognise(ScoreMatrices(perfpred.read_scores(name)))


@pytest.mark.mirror
def test_a_library_table_is_evaluated_with_a_prior_that_lacks_it(caplog):
    def row(name, model):
        scores = perfpred.read_scores(name).frame
        return scores.query("model == model.iloc[0] and mix == mix.iloc[0]").assign(
            model=model, task="mine", mix=""
        )[["model", "task", "target", "score"]]

    def signature(scores):
        return perfpred.evaluate(scores, predictors="auto", protocols="smaller:3").signature

    alone = signature(row("xpos", "a"))
    assert (alone["predictors"]["auto"], alone["prior_has_seen"]) == (
        {"seen": {"mine": "xpos"}},
        [],
    )
    both = signature(pd.concat([row("xpos", "a"), row("emma/taxi1500", "b")]))
    assert len(both["prior_has_seen"]) == 1
    assert "flatters" in caplog.text


@pytest.mark.mirror
@pytest.mark.slow
def test_the_shipped_prior_is_what_the_library_gives():
    from perfpred.prior.library import read_library

    fresh, shipped = PriorFitter(read_library()).fit(), load_prior()
    assert fresh.levels.level_alpha == pytest.approx(shipped.levels.level_alpha, abs=0.01)
    means = (prior.curves.parameters.mean(axis=0) for prior in (fresh, shipped))
    assert next(means) == pytest.approx(next(means), abs=0.01)
