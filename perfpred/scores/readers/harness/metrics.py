"""The metrics in a harness's results: which to take, and what they measure."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from perfpred.scores.readers.harness.result import Score
from perfpred.scores.table import Metric

ACCURACY = re.compile(r"(acc|exact_match|q?em|extractive_match)(?![a-z])")

_PREFERRED = ("acc", "acc_norm", "exact_match", "em")
_COUNTS = ("samples", "sample_len")
# These overrule the file: lighteval declares its `ppl` higher-is-better.
_ERRORS = re.compile(r"(?<![a-z])(perplexity|ppl|bits_per_byte|ter|wer|cer|brier_score)(?![a-z])")
_SACREBLEU = re.compile(r"(bleu|chrf\+*|ter)(?![a-z_])")


def read_scores_of(values: Mapping[str, Any], directions: Mapping[str, Any]) -> dict[str, Score]:
    """The metrics among one task's values, named without the filter `,none`."""
    scores = {}
    for key, value in values.items():
        metric, comma, processing = key.partition(",")
        if not _is_number(value) or metric.endswith("_stderr") or metric in _COUNTS:
            continue
        stderr = values.get(f"{metric}_stderr{comma}{processing}")
        stderr = stderr if _is_number(stderr) else None
        name = key.removesuffix(",none")
        if metric == "mcc":  # a correlation, where tables hold nothing negative
            name, value, stderr = "mcc_rescaled", (value + 1) / 2, stderr and stderr / 2
        scores[name] = Score(value, stderr, directions.get(metric) is not False)
    return scores


def choose_metric(offers: Sequence[Mapping[str, Score]], wanted: str | None) -> str:
    """The `wanted` metric if some result offers it, else the most widely offered one.

    Accuracy comes first among equals, and then the order in the file.
    """
    counts = Counter(name for offer in offers for name in offer)
    names = [name for name in counts if is_wanted(name, wanted)] or list(counts)
    return min(names, key=lambda name: (-counts[name], _preference(name)))


def is_wanted(name: str, wanted: str | None) -> bool:
    """Whether `wanted` names this metric, with or without its filter."""
    return wanted in (name, f"{name},none", name.partition(",")[0])


def describe_metric(name: str, scores: Sequence[Score], chance: float | None) -> Metric:
    """The scale, direction and range of the metric that gave these scores."""
    higher = not _ERRORS.search(name) and all(score.higher_is_better for score in scores)
    largest = max(score.value for score in scores)
    bounded = higher and (largest <= 100 or bool(ACCURACY.match(name)))
    percent = _SACREBLEU.match(name) or (bounded and largest > 1)
    chance = chance if ACCURACY.match(name) else None
    return Metric(name, 100.0 if percent else 1.0, higher, bounded, chance)


def _preference(name: str) -> int:
    metric = name.partition(",")[0]
    if metric in _PREFERRED:
        return _PREFERRED.index(metric)
    return len(_PREFERRED) + (not ACCURACY.match(metric))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and not math.isnan(value)
