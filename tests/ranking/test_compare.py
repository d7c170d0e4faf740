import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.ranking import rank
from perfpred.scores import read_scores


def averages(ranking):
    return dict(zip(ranking.overall["model"], ranking.overall["average_rank"], strict=True))


def long_form(rows):
    return pd.DataFrame(rows, columns=["model", "task", "target", "score"])


# Three English tasks and one Swahili task. The ranks of A, B and C are 1 2 3, 1 3 2, 2.5 2.5 1
# and 3 1 2.
SUITES = long_form(
    (model, task, language, score)
    for task, language, scores in [
        ("arc:easy", "en", (0.9, 0.8, 0.7)),
        ("arc:hard", "en", (0.5, 0.3, 0.4)),
        ("xcopa", "en", (0.6, 0.6, 0.7)),
        ("xcopa", "sw", (0.5, 0.7, 0.6)),
    ]
    for model, score in zip("ABC", scores, strict=True)
)


def test_average_ranks_equal_a_case_worked_by_hand():
    ranking = rank(SUITES)
    assert list(averages(ranking).items()) == [("A", 7.5 / 4), ("C", 8 / 4), ("B", 8.5 / 4)]
    swahili = ranking.by_language.query("language == 'sw'")
    assert list(swahili["model"]) == ["B", "C", "A"]
    arc = ranking.by_group.query("group == 'arc'")
    assert list(arc["average_rank"]) == [1, 2.5, 2.5]


def test_languages_can_weigh_the_same():
    ranking = rank(SUITES, weigh="languages")
    assert averages(ranking) == pytest.approx({"A": 2.25, "B": 1.75, "C": 2})


def test_tasks_can_be_put_in_groups():
    ranking = rank(SUITES, groups={"arc:easy": "easy", "*": "rest"})
    assert ranking.by_group.groupby("group")["observations"].max().to_dict() == {
        "easy": 1,
        "rest": 3,
    }


@given(st.permutations([("A", 0.8), ("B", 0.8), ("C", 0.7)]))
def test_ties_share_their_mean_rank_in_any_order(rows):
    ranking = rank(long_form((model, "t", "en", score) for model, score in rows))
    assert averages(ranking) == {"A": 1.5, "B": 1.5, "C": 3}
    assert list(ranking.overall["place"]) == [1, 1, 3]
    assert "share first place" in ranking.verdict


def test_a_mean_of_repeats_ties_with_the_same_score():
    rows = [("A", "t", "en", 0.1), ("A", "t", "en", 0.2), ("B", "t", "en", 0.15)]
    assert averages(rank(long_form(rows))) == {"A": 1.5, "B": 1.5}


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 12))
def test_ordinal_ties_follow_the_order_within_each_task(seed, models, tasks):
    """Messmer et al. (2025) sort each task's models stably, best first, and number them."""
    rng = np.random.default_rng(seed)
    rows, places = [], {f"m{i}": [] for i in range(models)}
    for task in range(tasks):
        scores = {str(model): rng.integers(4) / 4 for model in rng.permutation(list(places))}
        rows += [(model, f"t{task}", "en", score) for model, score in scores.items()]
        for place, model in enumerate(sorted(scores, key=lambda model: -scores[model]), 1):
            places[model].append(place)
    expected = {model: np.mean(own) for model, own in places.items()}
    assert averages(rank(long_form(rows), ties="ordinal")) == pytest.approx(expected)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_only_the_order_within_a_task_matters(suite, seed):
    scores = np.random.default_rng(seed).random((4, 6)).round(1)
    squeezed = scores * np.linspace(0.1, 1, 6)
    one, other = (rank(suite(dict(zip("ABCD", s, strict=True)))) for s in (scores, squeezed))
    pd.testing.assert_frame_equal(one.overall, other.overall)
    pd.testing.assert_frame_equal(one.pairs, other.pairs)
    assert one.overall["average_rank"].sum() == pytest.approx(10)


def test_a_missing_score_is_neither_zero_nor_last(suite):
    ranking = rank(suite({"A": [0.9, None], "B": [0.8, 0.8]}))
    assert list(averages(ranking).items()) == [("A", 1), ("B", 2)]
    assert list(ranking.table()["covered"]) == ["1 of 2", "2 of 2"]


@pytest.mark.parametrize("metric", ["ter", "perplexity"])
def test_lower_wins_where_the_metric_is_an_error(suite, metric):
    assert averages(rank(suite({"A": [60], "B": [20]}, metric=metric))) == {"B": 1, "A": 2}


def test_accuracy_is_normalised_by_chance(suite):
    ranking = rank(suite({"A": [40, 99], "B": [25, 98]}), normalise=True, choices={"t0": 4})
    assert list(ranking.overall["normalised"]) == pytest.approx([0.2, 0])
    assert list(ranking.cells["score"]) == [40, 25, 99, 98]


CHECKPOINTS = {
    "base@900M": [0.3, 0.3],
    "base@119B": [0.5, 0.7],
    "base@70B": [0.4, 0.6],
    "new@900M": [0.2, 0.2],
    "new@119B": [0.6, 0.8],
    "new@70B": [0.45, 0.5],
}


def test_checkpoints_rank_apart_together_or_one_at_a_time(suite):
    table = suite(CHECKPOINTS)
    assert list(rank(table).overall["model"])[:2] == ["new@119B", "base@119B"]
    assert averages(rank(table, at="900M")) == {"base@900M": 1, "new@900M": 2}
    together = rank(table, checkpoints="together")
    assert averages(together) == pytest.approx({"base": 1.5, "new": 1.5})
    new = together.by_checkpoint.query("model == 'new'")
    assert list(new["checkpoint"]) == ["900M", "70B", "119B"]
    assert list(new["average_rank"]) == [2, 1.5, 1]


def test_checkpoints_of_one_task_are_not_independent_evidence(suite):
    scores = {
        f"{name}@{i}": [score] * 2 for name, score in [("a", 0.6), ("b", 0.5)] for i in range(20)
    }
    pair = rank(suite(scores), checkpoints="together").pairs.iloc[0]
    assert (pair.wins, pair.significant) == (2, False)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ({"A": [0.9, None], "B": [None, 0.8]}, {}, "share no task and language.*A has 1.*--fill"),
        ({"A": [0.9, 0.8]}, {}, "at least two models"),
        ({"": [0.9, 0.8]}, {}, "at least two models.*only one"),
        ({"A": [0.9], "B": [0.8]}, {"ties": "ordinel"}, "Did you mean ordinal"),
        ({"A": [0.9], "B": [0.8]}, {"confidence": 95}, "as 0.95"),
        ({"A": [0.9], "B": [0.8]}, {"checkpoints": "together"}, "NAME@CHECKPOINT"),
        ({"A": [0.9], "B": [0.8]}, {"normalise": True}, "--choices"),
        ({"A": [0.9], "B": [0.8]}, {"groups": {"u": "g"}}, "Unknown task 'u'"),
        (CHECKPOINTS, {"at": "70b"}, "Did you mean 70B"),
        ({f"m{i}": [0.5] for i in range(1001)}, {}, "at most 1,000"),
    ],
)
def test_what_cannot_be_ranked_is_refused(suite, scores, options, message):
    with pytest.raises(InputError, match=message):
        rank(suite(scores), **options)


def test_the_default_is_the_bundled_harness_output():
    ranking = rank()
    assert (len(ranking.overall), ranking.observations) == (4, 8)
    assert ranking.data == read_scores("sib200/llms").hash


def test_an_unknown_metric_needs_its_direction(suite):
    scores = {"A": [0.1, 0.2], "B": [0.3, 0.4]}
    with pytest.raises(InputError, match=r"'harm' .* --lower-is-better"):
        rank(suite(scores, metric="harm"))
    ranking = rank(suite(scores, metric="harm", higher_is_better=False))
    assert ranking.overall["model"][0] == "A"
    assert ranking.direction == "In the scores, lower is better for harm."
