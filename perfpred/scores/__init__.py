"""Score tables: the type, a reader per format, and the catalogue of named tables."""

from perfpred.scores.table import CELL, RUN, Metric, ScoreTable

__all__ = ["CELL", "RUN", "Metric", "ScoreTable"]
