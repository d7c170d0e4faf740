"""Decide which data to buy, and which languages to evaluate next."""

from perfpred.planning.planner import plan
from perfpred.planning.result import NextLanguages, PivotRanking, Plan
from perfpred.planning.selection import next_languages

__all__ = ["NextLanguages", "PivotRanking", "Plan", "next_languages", "plan"]
