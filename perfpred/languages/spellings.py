"""Resolve a code, tag, treebank or name to a language."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from langcodes.data_dicts import ALL_SCRIPTS, LANGUAGE_REPLACEMENTS

from perfpred.errors import InputError
from perfpred.languages import codes, names
from perfpred.languages.identity import Language, match

LONGEST = 100

_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]+){0,3}")
# The name of a checkpoint has the same form, and should not start the map's download.
_GLOTTOCODE = re.compile(r"(?!step|ckpt|seed|iter..00)[a-z]{4}[123]\d{3}")
_TREEBANK = re.compile(r"UD_(\w+)(?:-([A-Za-z0-9]+))?")
_QUALIFIED = re.compile(r"([^(,]+?) ?[(,] ?([^()]+?)\)?")

# As FLORES-101 and CC-100 write them. An empty script is the language's usual one.
_SCRIPTS = {"Simpl": "Hans", "Trad": "Hant", "Rom": "Latn", "Aran": "Arab", "Kore": "", "Hani": ""}
# The bare code of any other language implies its usual region: `en-US` is `en`.
_NO_USUAL_REGION = {"por", "spa"}


@lru_cache(maxsize=65536)
def resolve(spelling: str) -> Language:
    """The language that a code, tag, treebank or English name stands for, or an `InputError`."""
    if language := _parse(spelling):
        usual = codes.usual_region(language.code, language.script)
        implied = language.variety == usual and language.code not in _NO_USUAL_REGION
        return replace(language, variety="") if implied else language
    near = suggestions(spelling)
    hint = f"Did you mean {' or '.join(near)}?" if near else "Use an ISO 639 code or English name."
    raise InputError(f"Unknown language {spelling[:LONGEST]!r}. {hint}")


def is_language(spelling: str) -> bool:
    """Whether `resolve` knows this spelling."""
    return _parse(spelling) is not None


def suggestions(spelling: str) -> list[str]:
    """What may have been meant by a spelling that is no language: `ja` for `jp`."""
    pair = re.fullmatch(r"([a-z]{2})[-_]([a-z]{2})", spelling)
    if pair and all(map(codes.three_letters, pair.groups())):
        return [f"{pair[2]} (one side of a pair)", f"{pair[1]}-{pair[2].upper()} (a region)"]
    if code := codes.main_language(spelling.strip().upper()):
        return [codes.two_letters(code)]
    return names.similar_names(spelling) if 3 < len(spelling) < LONGEST else []


def written_code(spelling: str) -> str:
    """The ISO 639-3 code that a spelling starts with, as `swh` in `swh_Latn`; else empty."""
    code = re.split("[-_]", spelling.strip().lower())[0]
    return code if _TAG.fullmatch(spelling.strip()) and codes.three_letters(code) == code else ""


def find_key(spelling: str, known: Collection[str] = ()) -> str:
    """The key of a spelling, as a table with the `known` keys has it.

    Beyond `match`, this finds a member that the table keeps apart from its macrolanguage, and
    never takes `en-US`, whose key has no variety, for `en-GB`.
    """
    language = resolve(spelling)
    written = _parse(spelling) or language
    member = replace(written, variety=written.variety or written_code(spelling))
    found = match(member.key if member.key in known else written.key, known)
    return found if found in known else language.key


@lru_cache(maxsize=65536)
def _parse(spelling: str) -> Language | None:
    text = " ".join(unicodedata.normalize("NFKC", spelling).split())
    if not 1 < len(text) <= LONGEST:  # A few languages are named by one letter, as are models.
        return None
    if _GLOTTOCODE.fullmatch(text):
        return _from_tag(names.glottocodes().get(text, ""))
    if treebank := _TREEBANK.fullmatch(text):
        language = _from_name(treebank[1])
        return language and replace(language, variety=(treebank[2] or "").lower())
    return _from_tag(text) or _from_name(text) or _from_tag(text.replace(" ", "-"))


def _from_tag(tag: str) -> Language | None:
    if "-" in tag:
        tag = LANGUAGE_REPLACEMENTS.get(tag.lower(), tag)
    if not _TAG.fullmatch(tag):
        return None
    first, *rest = re.split("[-_]", tag)
    code = codes.three_letters(first.lower())
    if code is None:
        return None
    code, script = codes.shared_code(code), ""
    if rest and (rest[0].title() in _SCRIPTS or rest[0].title() in {*ALL_SCRIPTS, codes.NO_SCRIPT}):
        written = rest.pop(0).title()
        script = _SCRIPTS.get(written, written)
    if not rest or rest in (["XX"], ["001"]):
        return _language(code, script)
    if len(rest) == 1 and _is_region(rest[0], code):
        return _language(code, script, rest[0].upper())
    if len(rest) == 1 and "-" not in tag and _is_variety(rest[0], code):
        return replace(_language(code, script), variety=rest[0])
    return None


def _is_region(subtag: str, code: str) -> bool:
    """Whether a subtag is a region, as in `pt-br`, and not another language, as in `en-de`."""
    if not re.fullmatch(r"[A-Za-z]{2}|419", subtag):
        return False
    if subtag.isupper() or not codes.three_letters(subtag):
        return True
    return subtag.upper() == codes.usual_region(code) or codes.main_language(subtag.upper()) == code


def _is_variety(subtag: str, code: str) -> bool:
    """Whether a subtag is a treebank or glottocode, and not another language, as in `eng_deu`."""
    if not re.fullmatch(r"[a-z]{3,}|[a-z]{4}\d{4}", subtag):
        return False
    return len(subtag) > 3 or subtag == code or codes.two_letters(subtag) == subtag


def _from_name(name: str) -> Language | None:
    if tag := names.named("language", name.replace("_", " ")):
        return _from_tag(tag)
    qualified = _QUALIFIED.fullmatch(name)
    if not qualified or not (tag := names.named("language", qualified[1])):
        return None
    language, qualifier = _from_tag(tag), qualified[2]
    coded = _from_tag(qualifier)
    if language and coded and coded.code == language.code:
        return coded
    subtag = names.named("script", qualifier) or names.named("territory", qualifier)
    return _from_tag(f"{tag}-{subtag or qualifier}")


def _language(code: str, script: str, region: str = "") -> Language:
    return Language(code, script or codes.usual_script(code, region), region)
