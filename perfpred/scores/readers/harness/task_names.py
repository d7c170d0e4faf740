"""Find the task and the language in a harness's name for a task."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

import langcodes
from langcodes.data_dicts import ALL_SCRIPTS

from perfpred.errors import InputError
from perfpred.languages import is_language, resolve
from perfpred.languages.codes import two_letters

PROMPT = re.compile(r"_(?:prompt[_-]?|p)\d$")
"""How a name ends that is one of several prompts for a task."""

_ENDING = re.compile(r"(_(m?cf|hybrid))?(:.*)?$")

# Parts of task names that look like codes or names of languages.
_NO_LANGUAGE = re.compile(
    r"(?<![^_:-])(all|arc|art|avg|bbc|bin|dev|gre|law|lit|mcf|new|non|run|ses|sat|sum"
    r"|lsat_ar|jec_qa_ca|an-AI|(?<=-)it(?=-)|(?<=global_mmlu_)c[as](?=_[a-z]{3}_))(?![^_:-])"
)
# These are languages only where one is expected, as in `xnli_mt`: at the end, or after MMLU.
_DOUBTFUL = re.compile("an|as|be|in|is|mt|no|or|so|to")
_BEFORE_CODE = ("mmlu_", "mmlu_full_", "mmlu_prox_")
# In these suites a code may stand for a language of any size.
_ANY_CODE = ("belebele", "flores", "multiblimp", "sib")
_RESPELLED = {"ar_xy": "ar", "es_la": "es_419", "ch": "zh", "jp": "ja"}
_REGIONAL = ("en_gb", "es_mx", "fr_ca", "pt_br", "pt_pt", "zh_hk", "zh_tw")

# Suites in one language, by how their names start.
_SUITES = {
    "ar": "arab aradice",
    "ary": "darija",
    "arz": "egy",
    "ca": "cabbq",
    "el": "greek",
    "es": "esbbq",
    "it": "evalita",
    "ko": "click csatqa haerae hrm8k kbl kmmlu kobest kormedmcqa",
    "nb": "norbelebele norec",
    "tr": "turblimp turkish",
    "zh": "aclue ceval cmmlu zhoblimp",
    "zh-TW": "tmlu tmmluplus",
}

_CHOICES = {
    2: "copa xcopa piqa paws pawsx winogrande xwinograd xstorycloze xstory_cloze",
    4: "belebele hellaswag mmlu m_mmlu mmmlu global_mmlu global_mmlu_full openbookqa",
    7: "sib sib200",
}
_CHANCE = {task: 1 / choices for choices, tasks in _CHOICES.items() for task in tasks.split()}


class _Found(NamedTuple):
    """A language in a name. The greatest is the one that the task is in."""

    before_subset: bool
    certain: bool
    foreign: bool
    start: int
    end: int
    spelling: str


@cache
def split_task_name(name: str) -> tuple[str, str]:
    """The task and the language in a name; the language is empty if the name gives none.

    Of several languages the last that is not English counts, as in `mgsm_en_cot_sw`. In a pair it
    leaves an `xx` behind, which keeps the two directions of a translation apart.
    """
    name = PROMPT.sub("", name)
    found = _languages(name)
    suite = _suite_language(name)
    # A subject may look like any language; `ceval_zho_mcf` and `hrm8k_ksm_en` do name theirs.
    if suite:
        found = [each for each in found if each.spelling in ("en", "eng", "ara", "zho")]
    if not found:
        return name, suite
    chosen = max(found)
    before, after = name[: chosen.start], name[chosen.end :]
    others = [other for other in found if other.certain]
    if any(other.end + 1 == chosen.start or chosen.end + 1 == other.start for other in others):
        return f"{before}xx{after}", chosen.spelling
    return (before[:-1] + after if before else after[1:]), chosen.spelling


def override(name: str, overrides: Mapping[str, str]) -> tuple[str, str]:
    """The task and language that the first matching `NAME: TASK:LANGUAGE` gives; else empty.

    A `*` in NAME matches any text, and on the right stands for the text that the first matched.
    """
    for pattern, replacement in overrides.items():
        task, colon, language = replacement.rpartition(":")
        if not colon:
            raise InputError(
                f"Write the override of {pattern!r} as TASK:LANGUAGE, TASK: or :LANGUAGE, "
                f"not {replacement!r}."
            )
        if found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), name):
            text = found[1] if found.groups() else "*"
            return task.replace("*", text), language.replace("*", text)
    return "", ""


def is_english(spelling: str) -> bool:
    """Whether a spelling is plain English, with no region."""
    return is_language(spelling) and resolve(spelling) == resolve("en")


def usual_chance(task: str) -> float | None:
    """The score of guessing on a well-known benchmark."""
    if task == "xnli":  # lighteval's `xnli_cf` and `xnli_mcf` drop the neutral class
        return 1 / 3
    return _CHANCE.get(_ENDING.sub("", task))


def _languages(name: str) -> list[_Found]:
    masked = _NO_LANGUAGE.sub(lambda word: "#" * len(word[0]), name)
    words = list(re.finditer(r"[^_:-]+", masked))
    found: list[_Found] = []
    for word, following in zip_longest(words, words[1:]):
        start, end = word.span()
        if found and start < found[-1].end:
            continue
        if following and _is_tag(masked[start : following.end()]):
            end = following.end()
        elif not _is_language_word(word[0], name, end):
            continue
        spelling = _RESPELLED.get(name[start:end].lower(), name[start:end])
        certain, foreign = not _DOUBTFUL.fullmatch(spelling), not is_english(spelling)
        if certain or _ENDING.match(name, end) or name[:start].endswith(_BEFORE_CODE):
            found.append(_Found(":" not in name[:start], certain, foreign, start, end, spelling))
    return found


@cache
def _is_tag(words: str) -> bool:
    """Whether two words are a language and its script or region."""
    if words.lower() in (*_RESPELLED, *_REGIONAL):
        return True
    if not re.fullmatch("[a-z]{2,3}[_-]([A-Za-z]{2}|[A-Za-z]{4})", words) or not is_language(words):
        return False
    if words[-4:].title() in ALL_SCRIPTS:
        return True
    return words[-2:].isupper() or (words[-3] == "_" and not resolve(words).variety)


def _is_language_word(word: str, name: str, end: int) -> bool:
    """Whether the word that ends at `end` names a language.

    Half of all three-letter words are some language's code. So a language without a two-letter
    code counts only where a language is expected, and if CLDR knows of speakers.
    """
    if word in _RESPELLED:
        return True
    if not word.isalpha() or (len(word) < 4 and not word.islower()) or not is_language(word):
        return False
    code = resolve(word).code
    if two_letters(code) != code and word != "npi":  # in syntax suites, a negative polarity item
        return True
    expected = len(word) == 3 and (_ENDING.match(name, end) or name[end] == "-")
    return bool(expected and (name.startswith(_ANY_CODE) or _has_speakers(code)))


@cache
def _has_speakers(code: str) -> bool:
    return langcodes.Language.get(code).speaking_population() > 0


def _suite_language(name: str) -> str:
    fitting = (code for code in _SUITES if name.lower().startswith(tuple(_SUITES[code].split())))
    return next(fitting, "")
