"""Score tables: the type, a reader per format, and the catalogue of named tables."""

from perfpred.scores.catalogue import datasets
from perfpred.scores.mixes import parse_mix
from perfpred.scores.queries import Queries, read_queries
from perfpred.scores.reading import Source, read_scores
from perfpred.scores.table import CELL, RUN, Metric, ScoreTable
from perfpred.scores.writing import write_scores

__all__ = [
    "CELL",
    "RUN",
    "Metric",
    "Queries",
    "ScoreTable",
    "Source",
    "datasets",
    "parse_mix",
    "read_queries",
    "read_scores",
    "write_scores",
]
