"""Read what lm-evaluation-harness, lighteval and OpenCompass write, and predictions with gold.

Each file becomes a list of `Result`. `combine` then makes raw rows of all files' results at once,
since reruns, sibling tasks and one model under two names only show across files.
"""

from perfpred.scores.readers.harness.combining import combine
from perfpred.scores.readers.harness.documents import read_document
from perfpred.scores.readers.harness.examples import read_predictions
from perfpred.scores.readers.harness.result import Result
from perfpred.scores.readers.harness.summaries import read_summary
from perfpred.scores.readers.harness.task_names import split_task_names

__all__ = [
    "Result",
    "combine",
    "read_document",
    "read_predictions",
    "read_summary",
    "split_task_names",
]
