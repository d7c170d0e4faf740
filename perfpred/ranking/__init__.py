"""Rank models by their average rank over tasks and languages, and say which gaps are real."""

from perfpred.ranking.compare import DEFAULT_SCORES, rank
from perfpred.ranking.result import VIEWS, Ranking

__all__ = ["DEFAULT_SCORES", "VIEWS", "Ranking", "rank"]
