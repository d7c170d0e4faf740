"""The ISO and CLDR tables, from iso639-lang and langcodes, with the corrections that we need."""

from functools import cache

import iso639
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue
from langcodes.data_dicts import LIKELY_SUBTAGS, NORMALIZED_MACROLANGUAGES

NO_SCRIPT = "Zzzz"

_OLD_CODES = {"iw": "heb", "in": "ind", "ji": "yid", "jw": "jav", "mo": "ron", "sh": "hbs"}
_OLD_CODES |= {"bh": "bho", "scc": "srp", "scr": "hrv"}
_NOT_LANGUAGES = {"mis", "mul", "und", "zxx"}
# URIEL describes these, though ISO 639-3 never listed them.
_UNLISTED = {"adc", "ekb", "gny", "jmk", "lly", "lxu", "psx", "scy", "svl", "tzi"}

# CLDR folds Fanti into Akan and a group into its member. It lacks the Pashto that data sets use.
_STANDARD_MEMBERS = {
    member: iso639.Lang(macrolanguage).pt3
    for member, macrolanguage in NORMALIZED_MACROLANGUAGES.items()
    if len(member) == 3 and member not in ("fat", "him")
} | {"pbt": "pus", "fil": "tgl"}

# Where CLDR gives none, or another script than data sets are written in.
_USUAL_SCRIPTS = {"kor": "Hang", "grc": "Grek", "lzh": "Hant", "azb": "Arab", "orv": "Cyrl"}
_USUAL_SCRIPTS |= {"hyw": "Armn", "hbs": "Latn", "aii": "Syrc"}


@cache
def three_letters(code: str) -> str | None:
    """The ISO 639-3 form of a lower-case code of any part of ISO 639, or None.

    Retired codes stay as they are, since data sets keep them apart from their successors. Those
    for private use, `qaa` to `qtz`, serve for a language that has no code.
    """
    if code in _OLD_CODES:
        return _OLD_CODES[code]
    if code in _UNLISTED or (len(code) == 3 and "qaa" <= code <= "qtz"):
        return code
    try:
        language = iso639.Lang(code)
    except DeprecatedLanguageValue:
        return code if len(code) == 3 else None
    except InvalidLanguageValue:
        return None
    return None if code in _NOT_LANGUAGES else language.pt3 or language.pt5


def known_codes() -> set[str]:
    """The current codes of every part of ISO 639, and the old ones that data sets still use."""
    parts = (code for each in iso639.iter_langs() for code in (each.pt1, each.pt2b, each.pt3))
    return {*filter(None, parts), *_OLD_CODES}


def shared_code(code: str) -> str:
    """The macrolanguage of which `code` is the standard member, or else `code`."""
    return _STANDARD_MEMBERS.get(code, code)


def two_letters(code: str) -> str:
    """The ISO 639-1 form of a three-letter code, or that code where there is none."""
    return (iso639.is_language(code) and iso639.Lang(code).pt1) or code


def english_name(code: str) -> str:
    """ISO's name for a three-letter code, or that code where there is none."""
    try:
        return iso639.Lang(code).name
    except DeprecatedLanguageValue as retired:
        return retired.name
    except InvalidLanguageValue:
        return code


def usual_script(code: str, region: str = "") -> str:
    """The script that a language, or else its macrolanguage, is mostly written in."""
    if code in _USUAL_SCRIPTS:
        return _USUAL_SCRIPTS[code]
    if likely := _likely(code, region) or _likely(code):
        return likely[1]
    macrolanguage = iso639.Lang(code).macro() if iso639.is_language(code) else None
    return usual_script(macrolanguage.pt3, region) if macrolanguage else NO_SCRIPT


def usual_region(code: str, script: str = "") -> str:
    """The region where a language is mostly written in a script; empty if unknown."""
    likely = _likely(code, script) or _likely(code)
    return likely[2] if likely else ""


def main_language(region: str) -> str | None:
    """The three-letter code of the language that is most used in a region, or None."""
    likely = _likely("und", region)
    return three_letters(likely[0]) if likely else None


def _likely(code: str, subtag: str = "") -> list[str]:
    """CLDR's likeliest language, script and region, or nothing: langcodes would guess Latin."""
    tag = LIKELY_SUBTAGS.get("-".join(filter(None, (two_letters(code), subtag))))
    return tag.split("-") if tag else []
