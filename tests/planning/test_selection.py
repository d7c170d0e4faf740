import itertools

import numpy as np
import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.planning import next_languages
from perfpred.predictors import train

GROUPS = [["es", "pt", "it", "fr"], ["sw", "zu", "xh"], ["hi", "bn", "mr"]]
GROUP_OF = {language: number for number, group in enumerate(GROUPS) for language in group}


@pytest.fixture(scope="module")
def scores():
    """Made-up models whose scores move together within each group of languages."""
    rng = np.random.default_rng(0)
    skills = rng.normal(60, 8, (40, len(GROUPS)))
    rows = [
        (f"model-{model}", language, skill[group] + rng.normal(0, 1))
        for model, skill in enumerate(skills)
        for language, group in GROUP_OF.items()
    ]
    return pd.DataFrame(rows, columns=["model", "target", "score"])


@pytest.fixture(scope="module")
def trained(scores):
    return train(scores)


@pytest.mark.parametrize("predictor", ["auto", "additive"])
def test_a_set_covers_every_group(scores, predictor):
    found = next_languages(train(scores, predictor=predictor), k=3)
    assert found.new_model
    assert sorted(GROUP_OF[language] for language in found.languages) == [0, 1, 2]
    assert 5 < found.before < 12 and found.after < found.before / 2
    assert found.steps["uncertainty"].is_monotonic_decreasing
    assert found.targets.set_index("target")["after"][list(found.languages)].max() < 1e-4


def test_the_set_matches_exhaustive_search(trained):
    covariance = trained.covariance(trained.table.targets, new_model=True).to_numpy()

    def left(known):
        shared = covariance[known]
        return np.diag(covariance - shared.T @ np.linalg.solve(shared[:, known], shared)).mean()

    best = min(left(list(known)) for known in itertools.combinations(range(10), 4))
    assert next_languages(trained, k=4).after == pytest.approx(100 * best**0.5, rel=0.01)


def test_candidates_stand_in_for_targets(trained):
    found = next_languages(trained, "Swahili", k=1, candidates="es,Zulu,hi")
    assert found.languages == ("Zulu",)
    assert list(found.targets["target"]) == ["Swahili"]


def test_costs_steer_the_choice_and_the_budget_holds(trained):
    found = next_languages(trained, "sw,zu,xh", k=3, costs="sw:5,zu:5,xh:0.5", budget=1.2)
    assert found.languages == ("xh",) and found.cost == 0.5
    assert "Only 1 of 3" in found.notes[0]


def test_weights_steer_the_choice(trained):
    assert next_languages(trained, "sw,hi", k=1, weights="sw:0.1").languages == ("hi",)


def test_a_known_model_is_evaluated_where_it_has_no_scores(trained):
    found = next_languages(trained, "es,sw,yo,th", k=2, model="model-3")
    assert not found.new_model and set(found.languages) == {"yo", "th"}


def test_no_languages_is_refused(trained):
    with pytest.raises(InputError, match="at least one"):
        next_languages(trained, k=0)
