"""What a language is inside perfpred, and when two of them are the same."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from perfpred.languages.codes import NO_SCRIPT, english_name

UNDETERMINED = "und"
"""ISO 639's code for a language that cannot be told. Only a score's target may be written so."""

NO_LANGUAGE = f"{UNDETERMINED}_{NO_SCRIPT}"
"""The key of that target. Its scores count in a ranking, and no predictor sees them."""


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
        """The English name, without script or variety; the code where there is no name."""
        return re.sub(r" \(.*\)", "", english_name(self.code))

    @classmethod
    def from_key(cls, key: str) -> Language:
        """The inverse of `key`."""
        return cls(*key.split("_", 2))


def match(key: str, known: Collection[str], *, any_variety: bool = False) -> str:
    """The key among `known` that stands for the same language as `key`, or else `key`.

    A language without a variety matches its only known variety, and one whose script is unknown
    its only known script. A variety scores differently, so it matches the plain language only with
    `any_variety`. Two different varieties or scripts never match.
    """
    if key in known:
        return key
    language = Language.from_key(key)
    relatives = (Language.from_key(other) for other in known if other.startswith(language.code))
    exact = bool(language.variety) and not any_variety
    fitting = [o.key for o in relatives if _compatible(language, o) and (o.variety or not exact)]
    return fitting[0] if len(fitting) == 1 else key


def _compatible(one: Language, other: Language) -> bool:
    scripts = {one.script, other.script} - {NO_SCRIPT}
    varieties = {one.variety, other.variety} - {""}
    return len(scripts) <= 1 and len(varieties) <= 1
