import numpy as np
import pytest
from scipy import stats

from perfpred.ranking import rank


def test_six_wins_in_ten_lead_but_are_not_significant(suite):
    ranking = rank(suite({"A": [0.6] * 6 + [0.4] * 4, "B": [0.5] * 10}))
    first = ranking.overall.iloc[0]
    assert (first.model, first.average_rank) == ("A", pytest.approx(1.4))
    assert first.lower < 1.5 < first.upper
    assert ranking.pairs["p_holm"][0] == pytest.approx(stats.binomtest(6, 10).pvalue)
    assert "is not significant" in ranking.verdict
    assert ranking.cliques == [["A", "B"]]


def test_tests_agree_with_scipy_and_holms_steps(suite):
    scores = {"A": [0.9] * 12, "B": [0.5] * 9 + [0.3] * 3, "C": [0.4] * 11 + [0.95]}
    ranking = rank(suite(scores))
    expected = stats.friedmanchisquare(*scores.values())
    assert ranking.friedman.p_value == pytest.approx(expected.pvalue)
    plain = [stats.binomtest(wins, 12).pvalue for wins in (12, 11, 9)]
    assert list(ranking.pairs["p_value"]) == pytest.approx(plain)
    assert list(ranking.pairs["p_holm"]) == pytest.approx([3 * plain[0], 2 * plain[1], plain[2]])
    assert ranking.cliques == [["B", "C"]]
    assert "is significant" in ranking.verdict


def test_identical_models_do_not_differ(suite):
    ranking = rank(suite(dict.fromkeys("ABC", np.linspace(0.1, 0.9, 6))))
    assert ranking.friedman.p_value == 1
    assert list(ranking.pairs["p_holm"]) == [1, 1, 1]


def test_a_few_tasks_give_no_interval(suite):
    ranking = rank(suite({"A": [0.9] * 4, "B": [0.1] * 4}))
    assert ranking.overall[["lower", "upper"]].isna().all(axis=None)


def test_ordinal_ties_are_no_evidence(suite):
    ranking = rank(suite({"A": [0.5] * 20, "B": [0.5] * 20}), ties="ordinal")
    assert list(ranking.overall["average_rank"]) == [1, 2]
    assert not ranking.pairs["significant"].any()


def test_equal_models_are_rarely_told_apart_and_intervals_hold_their_rank(suite):
    rng = np.random.default_rng(0)
    rankings = [rank(suite({m: rng.random(10) for m in "ABCD"})) for _ in range(40)]
    assert sum(ranking.pairs["significant"].any() for ranking in rankings) <= 4
    held = [(r.overall["lower"] <= 2.5) & (r.overall["upper"] >= 2.5) for r in rankings]
    assert np.mean(held) >= 0.9
