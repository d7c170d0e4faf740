import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.planning import plan
from perfpred.predictors import train
from perfpred.scores import Metric

PIVOTS = ["en", "de", "sw", "te"]
MIX = "en:1000"


def per_pivot(values):
    return st.dictionaries(st.sampled_from(PIVOTS), values)


@settings(max_examples=25)
@given(
    budget=st.one_of(st.integers(0, 30), st.floats(0, 30_000)),
    costs=per_pivot(st.sampled_from([0.1, 0.7, 1, 3, 40])),
    caps=per_pivot(st.floats(0, 3000)),
    floors=st.dictionaries(st.sampled_from(["sw", "te"]), st.floats(0.2, 0.8)),
    pivots=st.lists(st.sampled_from(PIVOTS), min_size=1, unique=True),
    objective=st.sampled_from(["mean", "worst"]),
    mix=st.sampled_from([MIX, None]),
)
def test_no_limit_is_broken_in_silence(oracle, budget, costs, caps, floors, pivots, objective, mix):
    found = plan(
        oracle,
        "sw,te",
        budget=budget,
        costs=costs,
        caps=caps,
        floors=floors,
        pivots=pivots,
        objective=objective,
        mix=mix,
    )
    assert found.cost == pytest.approx(sum(n * costs.get(p, 1) for p, n in found.add.items()))
    assert found.cost <= budget
    assert (found.curve["cost"] <= found.curve["budget"]).all()
    for pivot, amount in found.add.items():
        assert type(amount) is int and pivot in pivots
        assert 0 < amount <= caps.get(pivot, np.inf)
    for target, floor in floors.items():
        score = oracle.predict(target, mix=found.mix, coverage=0.8)["lower"][0] if found.mix else 0
        assert (score < floor - 1e-9) == (f"for {target} is not reached" in found.summary)
    assert found.floors_met == ("not reached" not in found.summary)


@pytest.mark.parametrize("objective", ["mean", "worst"])
@pytest.mark.parametrize("costs", [[1, 1, 1, 1], [1, 0.5, 3, 1]])
@pytest.mark.parametrize("floor", [0, 0.465])
def test_matches_exhaustive_search(oracle, true_scores, objective, costs, floor):
    every = np.array(list(itertools.product(*(np.arange(0, 601 / c) for c in costs[2:]))))
    every = np.pad(every[every @ costs[2:] <= 600], [(0, 0), (2, 0)])
    scores = true_scores(every)
    values = scores[scores["te"] >= floor][["sw", "te", "yo"]].agg(
        {"mean": "mean", "worst": "min"}[objective], axis=1
    )
    prices = dict(zip(PIVOTS, costs, strict=True))
    found = plan(
        oracle,
        "sw,te,yo",
        budget=600,
        mix=MIX,
        pivots="sw,te",
        costs=prices,
        objective=objective,
        floors={"te": floor},
        probability=0.5,
    )
    assert found.floors_met
    assert found.after == pytest.approx(values.max(), abs=3e-4)


def test_matches_exhaustive_search_over_all_pivots(oracle, true_scores):
    every = np.array(list(itertools.product(range(0, 2001, 100), repeat=4)))
    best = true_scores(every[every.sum(axis=1) <= 2000]).mean(axis=1).max()
    assert plan(oracle, "en,de,sw,te,yo", budget=2000, mix=MIX).after >= best - 1e-5


def test_cheapest_plan_matches_exhaustive_search(oracle, true_scores):
    every = np.pad(list(itertools.product(range(800), repeat=2)), [(0, 0), (2, 0)])
    enough = (true_scores(every)[["sw", "te"]] >= [0.5, 0.45]).all(axis=1)
    least = (every[enough] @ [1, 1, 2, 1]).min()
    found = plan(oracle, "sw,te", mix=MIX, floors="sw:0.5,te:0.45", costs="sw:2", probability=0.5)
    assert found.floors_met and found.budget is None
    assert least <= found.cost <= least + 8


def test_floors_that_are_already_met_cost_nothing(oracle):
    found = plan(oracle, "sw,te", mix=MIX, floors=0.2)
    assert found.add == {} and "reaches the floors" in found.summary


def test_figures_are_those_of_predict(oracle):
    found = plan(oracle, "sw,te,fi", budget=1003, mix=MIX, weights="te:0.5,fi:0", coverage=0.8)
    assert 1000 <= sum(found.add.values()) == found.cost <= 1003

    def mean(mix):
        return oracle.predict("sw,te", mix=mix)["predicted"] @ [2 / 3, 1 / 3]

    for moment, mix in {"before": found.current, "after": found.mix}.items():
        expected = oracle.predict("sw,te,fi", mix=mix, coverage=0.8)
        shown = found.targets[[moment, f"{moment}_lower", f"{moment}_upper"]]
        np.testing.assert_array_equal(shown, expected[["predicted", "lower", "upper"]])
        assert getattr(found, moment) == pytest.approx(mean(mix))
    for frame in (found.alternatives, found.curve):
        assert list(frame["score"]) == pytest.approx([mean(mix) for mix in frame["mix"]])
    assert found.equal_split == pytest.approx(mean("en:1000,sw:501,te:501"))
    assert found.alternatives.set_index("strategy")["mix"]["all on English"] == "en:2003"
    assert (found.alternatives["gain"] >= 0).all()
    assert found.curve["score"].is_monotonic_increasing
    assert found.curve["mix"].iloc[-1] == found.mix


@pytest.mark.parametrize("targets", ["sw", "sw,te,yo"])
@pytest.mark.parametrize("budget", [1000, None])
def test_a_floor_out_of_reach_is_said_with_the_best_score(oracle, true_scores, targets, budget):
    found = plan(oracle, targets, budget=budget, mix=MIX, floors=0.99)
    best = true_scores([[0, 0, 1000, 0] if budget else [3000, 4000, 4000, 4000]])["sw"][0]
    assert not found.floors_met and not found.targets["met"].any()
    assert found.targets["reachable"][0] == pytest.approx(best, abs=0.005)
    assert "The floor of 0.99 for sw is not reached: the best reachable" in found.summary


def test_a_floor_out_of_reach_leaves_money_for_the_others(oracle):
    found = plan(oracle, "sw,te", budget=1000, mix=MIX, floors="sw:0.99,te:0.49")
    assert list(found.targets["met"]) == [False, True]


@pytest.mark.parametrize("probability", [0.5, 0.9, 0.98])
def test_the_cheapest_plan_reaches_its_floor_as_surely_as_asked(oracle_with, probability):
    found = plan(oracle_with(noise=0.01), "sw", mix=MIX, floors=0.5, probability=probability)
    assert found.floors_met
    assert probability - 0.005 <= found.targets["probability"][0] < probability + 0.03


def test_a_simple_strategy_is_recommended_unless_it_is_clearly_beaten(oracle):
    close = plan(oracle, "sw,te", budget=1000, mix=MIX, pivots="sw,te", weights="te:1.07")
    assert close.add == {"sw": 500, "te": 500} and close.strategy == "equal split"
    assert "500 in Swahili" in close.summary and "simple strategy" in close.summary
    beaten = plan(oracle, "sw,te", budget=1000, mix=MIX, weights="sw:5")
    assert beaten.strategy is None and beaten.alternatives["clear"].all()


def test_the_luck_of_a_measured_run_does_not_hide_a_gain(oracle_with):
    lucky = plan(oracle_with(luck=0.05), "en", budget=500, mix=MIX)
    assert lucky.add == {"en": 500}
    assert lucky.gain == pytest.approx(0.1 * np.log(16 / 11))
    assert lucky.after < lucky.before and "luck" in " ".join(lucky.notes)


def test_plans_keep_to_the_sizes_seen_or_are_marked(oracle):
    within = plan(oracle, "sw", budget=20_000, mix=MIX, pivots="sw")
    assert within.add == {"sw": 4000} and not within.outside_sizes
    assert "16,000 of the budget is left" in " ".join(within.notes)
    beyond = plan(oracle, "sw", budget=20_000, mix=MIX, pivots="sw", extrapolate=True)
    assert beyond.add == {"sw": 20_000} and beyond.outside_sizes
    assert "no room" in plan(oracle, "sw", budget=10, mix="en:20000").summary


def test_lower_is_better_on_the_users_scale(oracle, oracle_with):
    errors = oracle_with(lambda scores: 1 - scores, metric=Metric("wer", 100, False))
    mirrored = plan(oracle, "sw,te", budget=900, mix=MIX, objective="worst")
    found = plan(errors, "sw,te", budget=900, mix=MIX, floors="te:60", objective="worst")
    assert found.floors_met and found.gain > 0
    assert found.after == pytest.approx(100 - 100 * mirrored.after, abs=0.05)
    assert found.curve["lower"].lt(found.curve["score"]).all()
    with pytest.raises(InputError, match="did you mean 60"):
        plan(errors, "sw", budget=900, mix=MIX, floors=0.6)


def test_without_a_mix_it_starts_from_no_data(oracle):
    found = plan(oracle, ["Swahili"], budget=1000)
    assert found.add == {"Swahili": 1000} and found.mix == "Swahili:1000"
    assert found.to_dict()["before"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": None}, "budget to spend"),
        ({"budget": -1}, "from 0 up"),
        ({"budget": float("nan")}, "from 0 up"),
        ({"costs": "sw:0"}, "above 0"),
        ({"caps": "sw:1,000"}, "no comma"),
        ({"weights": 0}, "All the weights"),
        ({"weights": "sw:-1"}, "from 0 up"),
        ({"floors": "de:0.5"}, "name de"),
        ({"floors": 80}, "from 0 to 1"),
        ({"mix": "en"}, "needs amounts"),
        ({"pivots": "sw,swh"}, "twice"),
        ({"probability": 1}, "under 1"),
        ({"coverage": 2}, "coverage"),
        ({"objective": "best"}, "Unknown objective"),
    ],
)
def test_bad_requests_are_refused(oracle, options, message):
    with pytest.raises(InputError, match=message):
        plan(oracle, "sw,te", **{"budget": 100, "mix": MIX} | options)


def test_one_model_must_be_chosen(scores_with):
    both = pd.concat([scores_with().assign(model=name) for name in "ab"])
    trained = train(both, predictor="additive")
    with pytest.raises(InputError, match="--model"):
        plan(trained, "sw", budget=100, mix=MIX)
    assert plan(trained, "sw", budget=100, mix=MIX, model="b").current == MIX


def test_one_run_of_the_chosen_task_is_no_choice(scores_with):
    scores = scores_with()
    both = pd.concat([scores.assign(task="a"), scores.head(5).assign(task="b")])
    with pytest.raises(InputError, match="--runs"):
        plan(train(both, predictor="additive"), "sw", budget=100, mix=MIX, task="b")


@pytest.fixture(scope="module")
def measured():
    return pd.read_csv(Path(__file__).parent / "cases" / "mixes.csv")


@pytest.fixture(scope="module")
def auto(measured):
    return train(measured, model="xlmr")


def test_the_cheapest_plan_is_no_smaller_than_the_mixes_seen(auto):
    found = plan(auto, "sw,hi", floors=0.2)
    assert found.cost == 100 and found.floors_met and not found.outside_sizes
    assert plan(auto, "sw,hi", floors=0.2, caps=5).floors_met


def test_the_cheapest_plan_buys_no_trifles(auto):
    found = plan(auto, "sw,hi", floors=0.58)
    assert found.floors_met and set(found.add) == {"sw", "hi"}


def test_a_strategy_that_misses_the_floor_is_not_said_to_do_as_well(auto):
    found = plan(auto, "sw,hi", floors="sw:0.6", mix=MIX)
    assert found.floors_met and "as well" not in found.summary


def test_varieties_are_told_apart(auto):
    found = plan(auto, "pt,pt-BR", pivots="pt,pt-BR", budget=900, mix=MIX)
    assert all(f"450 in Portuguese ({name})" in found.summary for name in ("pt", "pt-BR"))
    assert "largest" not in found.summary


def test_a_floor_missed_for_want_of_runs_is_said_to_be(measured):
    few = train(measured.head(20), model="xlmr")
    found = plan(few, "sw", floors=0.5, mix="hi:100")
    assert not found.floors_met and "not surely enough" in found.summary
