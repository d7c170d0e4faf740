"""The spellings by which the page finds a language."""

from collections import defaultdict
from collections.abc import Iterable

from perfpred.languages import Language, codes
from perfpred.languages.names import all_names


def spellings(keys: Iterable[str]) -> list[list[list[str]]]:
    """For each language, its codes and tags, and then its names."""
    written, named = defaultdict(set), defaultdict(set)
    for name, tag in all_names():
        code, _, subtag = tag.partition("-")
        named[_shared(code), subtag].add(name)
    for code in codes.known_codes():
        written[_shared(code)].add(code)

    found = []
    for language in map(Language.from_key, keys):
        code, script = language.code, language.script
        region = language.variety or codes.usual_region(code, script)
        subtags = ["", script, region, f"{script} {region}"]
        tags = {f"{each} {subtag}".strip() for each in {code, *written[code]} for subtag in subtags}
        names = {name for subtag in subtags for name in named[code, subtag]}
        found.append([sorted(tags), sorted(names)])
    return found


def _shared(code: str) -> str:
    return codes.shared_code(codes.three_letters(code) or code)
