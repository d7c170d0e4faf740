"""Look up English names and glottocodes. Their tables are loaded only when one is met."""

import csv
import difflib
from functools import cache
from typing import Any

import iso639
lazy from language_data.names import get_trie_value, load_trie, normalize_name
lazy from language_data.util import data_filename

from perfpred.downloads import PublicFile

GLOTTOCODES = PublicFile(
    "Swithord/langrank",
    "34914df96ca5e31f4ed7a39b716aad3c4bc78bd0",
    "data/uriel_glottocode_map.csv",
    "b0cde91301dc14db1665f0837b73dc2a676409929fcea6d06c5395323a4e82e4",
)


def named(kind: str, name: str) -> str | None:
    """The tag of the "language", "script" or "territory" with exactly this name, or None.

    `langcodes.find` also accepts any text that starts with a name, such as a model's.
    """
    trie, lookup = _cldr_names(kind), normalize_name(name)
    if lookup in trie:
        return get_trie_value(trie, lookup)
    return _iso_names().get(name.casefold()) if kind == "language" else None


def all_names() -> list[tuple[str, str]]:
    """Each name that `named` knows a language by, in lower case, with its tag."""
    cldr = [(name, tag.decode()) for name, tag in _cldr_names("language").items()]
    return cldr + list(_iso_names().items())


def similar_names(name: str) -> list[str]:
    """The names of languages that `name` may be a slip for."""
    names = _names_with_initial(name[:1].casefold())
    return [near.title() for near in difflib.get_close_matches(name.casefold(), names, 2, 0.82)]


@cache
def glottocodes() -> dict[str, str]:
    """The ISO 639-3 code for each glottocode, from URIEL's map, downloaded on first use."""
    with GLOTTOCODES.fetch().open(encoding="utf-8", newline="") as file:
        return {row["glottocode"]: row["code"] for row in csv.DictReader(file)}


@cache
def _cldr_names(kind: str) -> Any:
    return load_trie(data_filename(f"trie/en/name_to_{kind}.marisa"))


@cache
def _names_with_initial(letter: str) -> list[str]:
    return [name for name in _iso_names() if name[0] == letter]


@cache
def _iso_names() -> dict[str, str]:
    languages = [language for language in iso639.iter_langs() if language.pt3]
    other = {name.casefold(): each.pt3 for each in languages for name in each.other_names()}
    return other | {each.name.partition(" (")[0].casefold(): each.pt3 for each in languages}
