"""The metrics that are known by name, with the range and direction of each."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize


class Known(NamedTuple):
    """A kind of metric. `low` and `high` are for fractions, if it may be given in `percent`."""

    higher_is_better: bool | None
    low: float = 0
    high: float = 1
    percent: bool = True


SHARE = Known(True)
COST = Known(False, high=math.inf, percent=False)

# Each is a whole word or phrase of a name, with any version number: `rouge2`, `metricx24`.
_KNOWN = {
    SHARE: (
        r"acc|accuracy|[pq]*em|exact|extractive match|f1|f score|f measure|precision|recall|"
        r"(sp|sacre)?bleu|chr ?f|x?comet(kiwi)?|bleurt|bert ?score|meteor|rouge(l|lsum)?|"
        r"[lu]as|auc|auroc|mrr|ndcg|(?<=max )ap|map(?= at| \d|$)|v measure|pass(?= at| \d)|"
        r"win ?rate|mcc rescaled"
    ),
    Known(False): r"eer|equal error rate|ece|calibration error|fpr|fnr",
    Known(True, -1): r"spearmanr?|pearsonr?|kendall(tau)?|mcc(?! rescaled)|matthews|kappa",
    Known(False, high=math.inf): (
        r"ter|(t?cp)?wer|cer|der|(?<!equal )error rate|"
        r"(?<!calibration )(?<!squared )(?<!square )(?<!absolute )error$"
    ),
    COST: (
        r"perplexity|ppl|(log)?loss|nll|cross entropy|bp[bc]|bits|mae|r?mse|brier|metric ?x|mqm|"
        r"(squared?|absolute) error"
    ),
    Known(True, 1, 5, percent=False): r"(ut|dns)?mos",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{names})\d*\b") for kind, names in _KNOWN.items()}
# These turn a metric round, or make another of it: `neg_log_loss`, `1-WER`, `F1 drop`.
_ALTERED = re.compile(r"^(1|100) |\b(neg|negated|inv|inverse|drop|gap|gain|reduction|delta)\b")
_STATED = {False: "\u2193|lower is better", True: "\u2191|higher is better"}
_NO_NAME = {"score", "scores", "value", "values", "result", "results", "performance", "metric"}
_NO_NAME |= {"mean", "avg", "average", "overall", "final", "test", "dev", "val", "eval"}
# In lower case these are also languages, and in a title ordinary words.
_ONLY_IN_CAPITALS = re.compile(r"(?<![^\W_])(?:[Mm]os|[Dd]er|map)(?![^\W_])")
_NOT_IN_TITLES = re.compile(r"\b(loss|bits|mae|error(?! rate)|perplexity (based|filter\w*))\b")
_PREFERRED = ["acc", "exact_match", "f1", "acc_norm"]
_ALIASES = {"accuracy": "acc", "em": "exact match"}


def words(name: str) -> list[str]:
    """The lower-case words of a header or a metric's name: `evalAcc (%)` has eval and acc."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())


@lru_cache(maxsize=65536)
def known(name: str) -> Known | None:
    """The kind of metric that a name stands for; None if it names none, or several that differ.

    A harness's filter, as in `exact_match,strict-match`, plays no part.
    """
    text = " ".join(words(name.partition(",")[0]))
    kinds = _kinds(text)
    return kinds[0] if len(kinds) == 1 and not _ALTERED.search(text) else None


def presumed(name: str) -> Known:
    """What holds unless something states otherwise. An unknown metric has no direction."""
    stated = stated_direction(name)
    kind = known(name) or (COST if stated is False else Known(True if is_unnamed(name) else None))
    return kind if stated is None else kind._replace(higher_is_better=stated)


def is_unnamed(name: str) -> bool:
    """Whether a header such as `Score` or `test value` says nothing of what was measured."""
    return _NO_NAME.issuperset(words(name)) and stated_direction(name) is None


def stated_direction(name: str) -> bool | None:
    """Whether higher is better, if a name says so in words or with an arrow."""
    stated = [higher for higher, mark in _STATED.items() if re.search(mark, name, re.IGNORECASE)]
    return stated[0] if len(stated) == 1 else None


@lru_cache(maxsize=65536)
def names_metric(header: str) -> bool:
    """Whether a header has `score` or the name of a metric in it."""
    parts = words(_ONLY_IN_CAPITALS.sub("", header))
    return "score" in parts or bool(_kinds(" ".join(parts)))


def metric_in(*titles: str) -> str:
    """The metric in the first title to tell of one; empty if it reads as an unnamed score does."""
    for title in titles:
        text = _NOT_IN_TITLES.sub("", " ".join(words(_ONLY_IN_CAPITALS.sub("", title))))
        kinds, stated = _kinds(text), stated_direction(title)
        fits = len(kinds) == 1 and stated in (None, kinds[0].higher_is_better)
        if fits and kinds[0] != SHARE and (found := _PATTERNS[kinds[0]].search(text)):
            return found[0]
        if kinds or stated is not None:
            return "score (lower is better)" if stated is False else ""
    return ""


@lru_cache(maxsize=65536)
def plain_name(metric: str) -> str:
    """The one spelling for `Accuracy`, `acc` and `acc,none`. `chrF` and `chrF++` stay two."""
    text = " ".join(words(normalize("NFKC", metric).removesuffix(",none"))) + "+" * metric.count(
        "+"
    )
    return _ALIASES.get(text, text)


def spellings(metrics: Iterable[str]) -> dict[str, str]:
    """For each metric's name the one that stands for all its spellings: the shortest.

    An arrow that tells what the name does not makes another metric.
    """
    keys = {name: (plain_name(name), presumed(normalize("NFKC", name))) for name in metrics}
    chosen = {keys[name]: name for name in sorted(keys, key=lambda name: (-len(name), name))}
    return {name: chosen[key] for name, key in keys.items()}


def is_named(metric: str, name: str) -> bool:
    """Whether `name` names a metric, however it is spelled, with or without a harness's filter."""
    return plain_name(name) in (plain_name(metric), plain_name(metric.partition(",")[0]))


def preferred(metrics: Sequence[str], wanted: str | None) -> str | None:
    """The wanted one of several metrics, else accuracy or the like, if there is one."""
    order = [wanted, *_PREFERRED] if wanted else _PREFERRED
    return next((m for name in order for m in sorted(metrics) if is_named(m, name)), None)


def _kinds(text: str) -> list[Known]:
    return [kind for kind, pattern in _PATTERNS.items() if pattern.search(text)]
