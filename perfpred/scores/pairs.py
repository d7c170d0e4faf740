"""Which side of a translation pair is the target."""

from collections import Counter
from collections.abc import Collection

from perfpred.languages import resolve

Pair = tuple[str, str]


def place_pairs(pairs: Collection[Pair]) -> dict[Pair, tuple[str, str]]:
    """The direction, as in `en-xx`, and the target of each of one task's pairs.

    The constant side is the language that most pairs have: among equals English, and then a
    source. A pair without that language has no place. One of a language with itself has no
    direction.
    """
    mixed = sorted({pair for pair in pairs if pair[0] != pair[1]})
    counts = Counter(side for pair in mixed for side in pair)
    sources = {source for source, _ in mixed}
    constant = max(
        counts,
        key=lambda side: (counts[side], resolve(side).code == "eng", side in sources),
        default="",
    )
    placed = {(source, to): ("", to) for source, to in pairs if source == to}
    placed |= {(source, to): (f"{source}-xx", to) for source, to in mixed if source == constant}
    return placed | {(source, to): (f"xx-{to}", source) for source, to in mixed if to == constant}
