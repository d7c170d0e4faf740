"""What a header or a row's label means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from perfpred.languages import is_language
from perfpred.languages.spellings import LONGEST, suggestions
from perfpred.scores.metrics import names_metric, words
from perfpred.scores.pairs import is_pair

_LANGUAGE = r"(lang|language|locale)s?( ?(code|id|name))?"
_SOURCE = r"(pivot|source|src|train|training|from|finetune|ft)"
_TARGET = r"(target|tgt|trg|test|eval|evaluation|pred|to)"

# Per role, its headers from the most to the least telling.
_HEADERS = {
    "target": [
        "targets?",
        rf"{_TARGET} ?{_LANGUAGE}|lang {_TARGET}|tgt|trg",
        "transfer lang",
        "(lang|language) ?(code|id)|iso( ?639)?( ?[13])?( code)?|code",
        _LANGUAGE,
        "test|to",
    ],
    "mix": ["mix|mixes|mixture|(train|training|data) (mix|config)"],
    "pivot": [
        "pivots?",
        rf"{_SOURCE} ?{_LANGUAGE}|lang {_SOURCE}|task lang",
        "source|src|train|from",
    ],
    "size": ["(train|training|pivot)( data)? sizes?|data sizes?|n train", "sizes?|amount"],
    "score": ["scores?", "value|result|performance"],
    "model": ["models?", "model (name|id)( or path)?", "system|llm|recipe|method"],
    "task": ["tasks?", "task name", "benchmark|dataset|data set"],
    "checkpoint": ["checkpoint|ckpt", "(global |training )?steps?"],
    "seed": [
        "(random )?seed|(re)?run( id)?|prompt( id)?|template|fold|trial|rep(eat|lica|etition)?"
    ],
    "shots": ["(n |num )?(few ?)?shots?"],
    "metric": ["metric( name)?"],
    "stderr": ["stderr|std err(or)?|standard error"],
    "repeats": ["repeats"],
    "chance": ["chance"],
    "scale": ["score scale"],
    "score_min": ["score min"],
    "score_max": ["score max"],
    "higher_is_better": ["higher is better"],
    "bounded": ["bounded"],
    "read_as": ["read as"],
}
ROLES = (*_HEADERS, "ignore")
VAGUE = {"code", "test", "to", "source", "src", "train", "from"}
"""Headers that have their role only over a column of languages."""

LEVELS = " | "
"""What stands between the parts of a header that has two rows."""

FEW = 5
"""Fewer obscure codes than this, with no well-known one among them, may be words or acronyms."""

_LOGGED = re.compile(r"^(?:metrics\.|(?:eval|test|predict|validation)[/_])+", re.IGNORECASE)
_AVERAGES = {"avg", "average", "averages", "mean", "median", "overall", "total", "macro", "micro"}
_SUMMARIES = {*_AVERAGES, "all", "sum", "max", "std", "stdev", "stddev", "stderr", "count", "rank"}
_DIFFERENCE = re.compile(r"[\u0394\u2206].*|diff(erence)?|gain|improvement|(transfer )?gap", re.I)
_SUMMARY_PARTS = {*_SUMMARIES, "score", "acc", "of", "grand", "languages", "langs", "dev", "models"}
_STDERR = re.compile(r"(?:^|[-_ .(/]+)(?:stderr|std[_ ]?err(?:or)?)\)?(?:,none)?(?:\.\d+)?$", re.I)
_OTHER_SPREAD = re.compile(r"[-_ .(/](?:std|stdev|ci|var)\)?$", re.IGNORECASE)
# These look like language codes, or like slips for them.
_NOT_SCORES = {"idx", "row", "lr", "url", "ref", "num", "nr", "gpu", "ctx", "dev", "sem", "ci"}
_NOT_SCORES |= {"hrl"}


@lru_cache(maxsize=65536)
def role_of(header: str) -> tuple[str, int] | None:
    """The role that a header usually has, and its place among that role's headers."""
    text = " ".join(words(header))
    for role, patterns in _HEADERS.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, text):
                return role, rank
    return None


def says_target(header: str) -> bool:
    """Whether a header says that its languages are the evaluated ones, as `Language` does not."""
    return role_of(header) in (("target", 0), ("target", 1), ("target", 2))


def is_target(spelling: str) -> bool:
    """Whether a spelling names a language or a translation pair."""
    return is_language(spelling) or is_pair(spelling)


def is_summary(label: str) -> bool:
    """Whether a label in a language's place stands for several: `Avg`, `avg_score`, `all`."""
    parts = words(label)
    if _DIFFERENCE.fullmatch(label) or re.fullmatch(
        r"xx?\W+\w+|\w+\W+xx?|\w+ ?(->|\u2192) ?XX?", label
    ):
        return True
    return label.lower() in _SUMMARIES or not _AVERAGES.isdisjoint(parts) or parts[:1] == ["all"]


def is_summary_row(label: str) -> bool:
    """The same for a label in a model's place, where `mean-pooling` is a name."""
    parts = set(words(re.sub(r"\(.*\)", "", label)))
    sums_up = parts <= _SUMMARY_PARTS and not parts.isdisjoint(_SUMMARIES)
    return sums_up or bool(_DIFFERENCE.fullmatch(label))


@dataclass(frozen=True)
class Heading:
    """A wide table's header such as `ar-acc_norm_stderr`, in parts. Each may be empty."""

    language: str = ""
    metric: str = ""
    is_stderr: bool = False
    task: str = ""


def heading(header: str, meanings: Mapping[str, str]) -> Heading:
    """The language and metric of a column of scores, or of their standard errors."""
    if header in meanings:
        return Heading(header)
    if len(header) > 2 * LONGEST:
        return Heading()
    text, is_stderr = _STDERR.subn("", re.sub(r"( \|)? ?[(\[]%[)\]]$| %$", "", header))
    text = text.removesuffix(" |")
    if LEVELS in text:
        upper, _, lower = text.partition(LEVELS)
        return replace(_two_levels(upper, lower, meanings), is_stderr=bool(is_stderr))
    text, is_logged = _LOGGED.subn("", text)  # As a trainer logs it: `eval/sw_accuracy`.
    if role_of(text) and text != "to":
        return Heading()
    if is_summary(text) or text.lower() in _NOT_SCORES or _OTHER_SPREAD.search(text):
        return Heading()
    splits = [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer(r"[-_ ./:(]+", text)]
    splits = splits[:6] + [(after, before) for before, after in splits[:6]]
    for language, metric in splits:
        starts_metric = names_metric(" ".join(words(metric)[:1])) and not names_metric(language)
        if starts_metric and (language in meanings or is_target(language)):
            return Heading(language, metric.rstrip(")"), bool(is_stderr))
    if is_logged:
        return Heading()
    if text in meanings or (is_target(text) and not re.fullmatch("acc(_[a-z]+)?", text.lower())):
        return Heading(text, "", bool(is_stderr))
    return Heading(is_stderr=bool(is_stderr) and not text)


def _two_levels(upper: str, lower: str, meanings: Mapping[str, str]) -> Heading:
    """A language with its metric or task, whichever is on top."""
    for language, other in ((lower, upper), (upper, lower)):
        found = heading(language, meanings)
        is_metric = names_metric(language) and not found.metric
        if found.language and not is_metric and not is_summary(other):
            return (
                replace(found, metric=other) if names_metric(other) else replace(found, task=other)
            )
    return Heading()


def resembles_language(header: str) -> bool:
    """Whether a header that is no language was probably meant as one: `jp`, `Swahilli`."""
    if is_summary(header) or header.lower() in _NOT_SCORES:
        return False
    if names_metric(header) or is_language(header):
        return False
    coded = re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z]{2}|[-_][A-Z][a-z]{3})?", header)
    return bool(coded or (len(header) > 5 and not re.search(r"\d", header) and suggestions(header)))
