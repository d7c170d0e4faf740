"""Find the task and the language in a harness's names for its tasks.

Half of all three-letter words are some language's code, so looking like one is never enough.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import langcodes

from perfpred.languages import is_language, resolve
from perfpred.languages.codes import two_letters
from perfpred.scores.pairs import Pair, place_pairs
from perfpred.scores.readers.harness import suites

PROMPT = re.compile(r"_(?:prompt[_-]?|p)\d$")
"""How a name ends that is one of several prompts for a task."""

_SCRIPTED = "[a-z]{2,3}[_-](?:[A-Z][a-z]{3}|latn|arab|cyrl|deva|hans|hant|simpl|trad)"
_CODE = "[a-z]{2,3}(?:[_-][A-Z]{2})?"
_SIDE = f"({_SCRIPTED}|{_CODE})"
_PAIR = re.compile(f"(?<![^_:./-])(?={_SIDE}([_-]){_SIDE}(?![^_:./-]))")
_WORDS = re.compile("(?<![^_:./-])(?=(([A-Za-z]+)(?:[_-](?:[A-Za-z]+|419))?)(?![^_:./-]))")
# What may follow the last word: shots, a version, or lighteval's formulation and subset.
_END = re.compile(r"(?:_\d+_?shot|_v\d)?(_m?cf|_hybrid)?(:.*)?")

_RESPELLED = {"ar_xy": "ar", "ch": "zh", "es_la": "es_419", "jp": "ja", "sw_ke": "sw"}
_RESPELLED |= {"north_macedonian": "macedonian"}
_LOCALES = re.compile("de_(at|ch)|en[_-]gb|es[_-](mx|419)|fr_ca|pt[_-](br|pt)|zh[_-](hk|tw)")
_NO_LANGUAGE = re.compile("all|arc|art|avg|dev|gen|in|law|mcf|mix|new|npi|ood|pro|raw|sum|val")
# Languages that are also words, and so need more than their place at the end of a name.
_ALSO_WORDS = re.compile(
    "an|as|be|ch|is|mt|no|or|so|to|arm|bin|cat|cos|div|fin|geo|gre|her|ice|lit|man|may|min"
    "|mac|msa|non|pan|per|run|sat|ses|sin|sun|ton|war"
)


class _Slot(NamedTuple):
    """A part of a name that may be its language. Siblings agree in what is `before` and `after`."""

    before: str
    text: str
    after: str

    @property
    def rest(self) -> str:
        return self.before[:-1] + self.after if self.before else self.after[1:]


def split_task_names(
    names: Collection[str], subsets: Mapping[str, str] | None = None
) -> dict[str, tuple[str, str]]:
    """The task and the language of each name; the language is empty where it cannot be told.

    `subsets` are those of the tasks' data sets, where a run states them.
    """
    stems = {name: PROMPT.sub("", name) for name in names}
    split = {stem: known for stem in stems.values() if (known := _split_by_suite(stem))}
    split |= _split_pairs(set(stems.values()) - split.keys())
    siblings = defaultdict(set)
    for stem in set(stems.values()):
        for slot in _slots(stem):
            siblings[slot.before, slot.after].add(slot.text)
    languages = {place: _languages_among(texts) for place, texts in siblings.items()}
    for name, stem in stems.items():
        split[name] = split.get(stem) or _split(stem, (subsets or {}).get(name, ""), languages)
    return {name: (split[name][0], _spelled(split[name][1])) for name in names}


def is_common(text: str) -> bool:
    """Whether text is a language with a two-letter code, or with speakers that CLDR knows of."""
    return _is_language(text) and _has_speakers(_code(text))


def _split_by_suite(name: str) -> tuple[str, str] | None:
    known = suites.MULTILINGUAL.match(name)
    if known and _is_language(text := known[known.lastindex or 0]):
        start, end = known.span(known.lastindex or 0)
        return _Slot(name[:start], text, name[end:]).rest, text
    # A suite in one language may have translations: `kmmlu_de`, `hrm8k_ksm_en`.
    language, rest = suites.monolingual(name)
    last = re.search("(?:^_?|_(?=eng?$))([a-z]{2,3})$", rest)
    return (name, language) if language and not (last and _is_plain(last[1])) else None


def _split(
    name: str, subset: str, languages: Mapping[tuple[str, str], set[str]]
) -> tuple[str, str]:
    """A slot counts if it is stated, has a script, varies among siblings, or ends the name."""
    stated, found = _code(subset) if is_common(subset) else "", {}
    for slot in (slot for slot in _slots(name) if _is_language(slot.text)):
        siblings, end = languages[slot.before, slot.after], _END.fullmatch(slot.after)
        count = len(siblings) if slot.text in siblings else 0
        is_last = end and not stated and (is_common(slot.text) if end[1] else count)
        is_stated, has_script = _code(slot.text) == stated, bool(re.fullmatch(_SCRIPTED, slot.text))
        if is_stated or has_script or count > 1 or is_last:
            # Inside a name, `en_us` is no locale unless more siblings say so than for `en`.
            length = len(slot.text) if end or has_script else -len(slot.text)
            # A last word outranks siblings, unless it is the English of a prompt.
            is_target = bool(is_last and end and (end[1] or _code(slot.text) != "eng"))
            rank = (":" not in slot.before, is_stated, has_script, is_target, count, length)
            found[*rank, slot.before] = slot
    if not found:
        return name, subset if stated else ""
    before, text, after = found[max(found)]
    # What only one language adds to its siblings' names is its variety, as in `por_latn_braz`.
    bare = languages.get((before, ""), set())
    if (
        bare
        and text not in bare
        and languages[before, after] == {text}
        and _is_language(text + after)
    ):
        text, after = text + after, ""
    return _Slot(before, text, after).rest, text


def _split_pairs(names: set[str]) -> dict[str, tuple[str, str]]:
    """The names that hold a translation pair, each with `xx` in the place of its target."""
    families: dict[tuple[str, str, str], dict[Pair, str]] = defaultdict(dict)
    for name in names:
        for found in _PAIR.finditer(name):
            (source, joint, to), after = found.groups(), name[found.end(3) :]
            if _is_pair(source, joint, to, after):
                families[name[: found.start()], joint, after][source, to] = name
                break
    split = {}
    for (before, joint, after), pairs in families.items():
        placed = place_pairs(pairs)
        # The other pairs share a second constant side, or else each source is held constant.
        if len(second := place_pairs(pairs.keys() - placed.keys())) == len(pairs) - len(placed):
            placed |= second
        for (source, to), name in pairs.items():
            direction, target = placed.get((source, to), (f"{source}-xx", to))
            text = re.sub("(?<=^xx)-|-(?=xx$)", joint, direction)
            split[name] = before + text + after if text else _Slot(before, "", after).rest, target
    return split


def _is_pair(source: str, joint: str, to: str, after: str) -> bool:
    if not (_is_language(source) and _is_language(to)):
        return False
    if source != to and _is_language(f"{source}{joint}{to}"):
        return False
    if len(source) > 3 and len(to) > 3:
        return True
    if joint == "-":
        return (all if after else any)(map(_is_plain, (source, to)))
    return not after and len(source) == len(to) and _is_plain(source) and _is_plain(to)


def _slots(name: str) -> Iterator[_Slot]:
    """Each word of a name, and each two in a row that make one language."""
    for found in _WORDS.finditer(name):
        for text in {found[2], found[1] if _is_language(found[1]) else found[2]}:
            yield _Slot(name[: found.start()], text, name[found.start() + len(text) :])


def _languages_among(texts: set[str]) -> set[str]:
    """The languages among what siblings have at one place. It takes a plain one to show them."""
    languages = set(filter(_is_language, texts))
    lengths = [len(text) for text in languages if _is_plain(text)]
    others = [text for text in texts - languages if not _NO_LANGUAGE.fullmatch(text)]
    if not lengths or (len(lengths) == 1 and len(others) > 1):
        return set()
    return {text for text in languages if is_common(text) or lengths.count(len(text)) > 1}


def _spelled(text: str) -> str:
    return _RESPELLED.get(text, text)


def _code(text: str) -> str:
    return resolve(_spelled(text)).code


def _is_plain(text: str) -> bool:
    return is_common(text) and not _ALSO_WORDS.fullmatch(text)


@cache
def _is_language(text: str) -> bool:
    """Whether text is a code, a code with its script or own region, or a common language's name."""
    if text in _RESPELLED or _LOCALES.fullmatch(text):
        return True
    if (
        _NO_LANGUAGE.fullmatch(text)
        or not re.fullmatch("[A-Za-z_-]+", text)
        or not is_language(text)
    ):
        return False
    language = resolve(text)
    if re.fullmatch(f"{_SIDE}|[a-z]{{3}}_[a-z]{{4}}_[a-z]{{4}}", text):
        return True
    if re.fullmatch("[a-z]{2,3}_[a-z]{2,4}|zh-cn", text):
        return not language.variety
    return len(re.split("[_-]", text)[0]) > 3 and _has_speakers(language.code)


@cache
def _has_speakers(code: str) -> bool:
    return two_letters(code) != code or langcodes.Language.get(code).speaking_population() > 0
