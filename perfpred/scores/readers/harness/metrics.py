"""The metrics in a harness's results, and which of them to take."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from perfpred.scores.metrics import is_named, known, spellings
from perfpred.scores.readers.harness.result import ACCURACY, Result, Score

_PREFERRED = ("acc", "accuracy", "acc_norm", "exact_match", "em")


def scores_of(
    values: Mapping[str, Any], directions: Mapping[str, Any], sacrebleu: bool
) -> dict[str, Score]:
    """The metrics among one task's values. `sacrebleu` says if `bleu` is that library's."""
    scores = {}
    numbers = {k: v for k, v in values.items() if type(v) in (int, float) and not math.isnan(v)}
    for key, value in numbers.items():
        metric, comma, processing = key.partition(",")
        if not metric.endswith("_stderr") and metric not in ("samples", "sample_len"):
            stderr = numbers.get(f"{metric}_stderr{comma}{processing}")
            percent = re.fullmatch(r"chrf\W*|ter", metric) or (sacrebleu and metric == "bleu")
            # Both harnesses have declared errors higher-is-better: `ter`, `ppl`.
            is_error = (kind := known(metric)) and kind.higher_is_better is False
            higher, scale = False if is_error else directions.get(metric), 100 if percent else None
            scores[key.removesuffix(",none")] = Score(value, stderr, higher, scale)
    return scores


def with_one_spelling(results: list[Result]) -> list[Result]:
    """The results with one name for each metric, such as `acc` for `Accuracy` too."""
    spelled = spellings({name for result in results for name in result.scores})
    if all(name == chosen for name, chosen in spelled.items()):
        return results
    return [replace(r, scores={spelled[n]: s for n, s in r.scores.items()}) for r in results]


def choose_metric(offers: Sequence[Mapping[str, Score]], wanted: str | None) -> str:
    """The `wanted` metric if some result offers it, else the most widely offered one.

    One that is 0 throughout tells nothing, and comes last. Among equals accuracy comes first.
    """
    counts = Counter(name for offer in offers for name in offer)

    def order(name: str) -> tuple[bool, int, int]:
        metric = name.partition(",")[0]
        last = len(_PREFERRED) + (not ACCURACY.match(metric))
        is_zero = not any(offer[name].value for offer in offers if name in offer)
        return is_zero, -counts[name], _PREFERRED.index(metric) if metric in _PREFERRED else last

    return min([name for name in counts if wanted and is_named(name, wanted)] or counts, key=order)
