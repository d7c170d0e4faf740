"""Resolve a spelling to a language."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import langcodes

from perfpred.errors import InputError


@dataclass(frozen=True, order=True)
class Language:
    """An ISO 639-3 code, an ISO 15924 script and, at times, a region or treebank.

    A macrolanguage and its standard member share the macrolanguage's code (`swh` is `swa`). The
    script is the usual one where the spelling gives none, and `Zzzz` where none is known.
    Features depend on code and script alone; the variety only keeps two targets apart.
    """

    code: str
    script: str
    variety: str = ""

    @property
    def key(self) -> str:
        """The form used inside tables: `swa_Latn`, `por_Latn_BR`."""
        return "_".join(filter(None, (self.code, self.script, self.variety)))

    @property
    def name(self) -> str:
        """The English name."""
        return langcodes.Language.get(self.code, normalize=False).language_name()

    @classmethod
    def from_key(cls, key: str) -> "Language":
        """The inverse of `key`."""
        return cls(*key.split("_", 2))


@lru_cache(maxsize=65536)
def resolve(spelling: str) -> Language:
    """The language that a code, tag or English name stands for, or an `InputError`."""
    try:
        tag = langcodes.Language.get(spelling).prefer_macrolanguage()
        return Language(tag.to_alpha3(), tag.maximize().script or "Zzzz", tag.territory or "")
    except (ValueError, LookupError) as error:
        raise InputError(f"Unknown language {spelling!r}.") from error


def match(key: str, known: Collection[str]) -> str:
    """The key among `known` that stands for the same language as `key`, or else `key`.

    A language without a variety matches its only known variety, and the other way round. Two
    different varieties never match.
    """
    if key in known:
        return key
    language = Language.from_key(key)
    plain = Language(language.code, language.script).key
    if language.variety:
        return plain if plain in known else key
    varieties = [other for other in known if other.startswith(f"{plain}_")]
    return varieties[0] if len(varieties) == 1 else key
