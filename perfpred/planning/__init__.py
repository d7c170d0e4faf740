"""Decide which data to buy, and what to evaluate or train next."""

from perfpred.planning.cells import next_cells
from perfpred.planning.choice import choose_next
from perfpred.planning.planner import plan
from perfpred.planning.result import NextCells, NextLanguages, NextRuns, PivotRanking, Plan, Result
from perfpred.planning.runs import next_runs
from perfpred.planning.selection import next_languages

__all__ = [
    "NextCells",
    "NextLanguages",
    "NextRuns",
    "PivotRanking",
    "Plan",
    "Result",
    "choose_next",
    "next_cells",
    "next_languages",
    "next_runs",
    "plan",
]
