"""Decide which data to buy, and which languages to evaluate next."""

from perfpred.planning.cells import next_cells
from perfpred.planning.choice import choose_next
from perfpred.planning.planner import plan
from perfpred.planning.result import NextCells, NextLanguages, PivotRanking, Plan
from perfpred.planning.selection import next_languages

__all__ = [
    "NextCells",
    "NextLanguages",
    "PivotRanking",
    "Plan",
    "choose_next",
    "next_cells",
    "next_languages",
    "plan",
]
