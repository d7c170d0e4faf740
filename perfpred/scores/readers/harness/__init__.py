"""Read what lm-evaluation-harness and lighteval write, and files of predictions and gold.

Reading takes two steps. `read_results`, `read_samples` and `read_predictions` each turn one file
into a list of `Result`. `settle` then takes the results of all files at once, since reruns, shots
and one model under two names only show across files, and returns raw rows for a score table.
"""

from perfpred.scores.readers.harness.examples import (
    is_predictions,
    is_samples,
    read_predictions,
    read_samples,
)
from perfpred.scores.readers.harness.reports import is_results, read_results
from perfpred.scores.readers.harness.result import Result
from perfpred.scores.readers.harness.settling import Reading, settle
from perfpred.scores.readers.harness.task_names import split_task_name

__all__ = [
    "Reading",
    "Result",
    "is_predictions",
    "is_results",
    "is_samples",
    "read_predictions",
    "read_results",
    "read_samples",
    "settle",
    "split_task_name",
]
