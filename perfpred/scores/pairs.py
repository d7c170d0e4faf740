"""Translation pairs, such as `en-sw`, and which side of one is the target."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache, partial

import pandas as pd

from perfpred.languages import is_language, resolve
from perfpred.languages.codes import two_letters
from perfpred.languages.spellings import LONGEST
from perfpred.scores import values
from perfpred.scores.metrics import names_metric
from perfpred.scores.rows import refuse

Pair = tuple[str, str]

_BETWEEN = re.compile(r" ?(?:-+>|=>|>|[\u2192\u21d2\u2013]) ?|[-_ ]to[-_ ]|[-_2]| - ")
_LOCALE = re.compile(r"[a-z]{2,3}[-_][A-Z]{2}")
_WORDS = {"dev", "val", "all", "std", "sem", "var", "min", "max", "len", "num", "raw", "new", "old"}


def is_obscure(spelling: str) -> bool:
    """Whether a language is spelled as a bare word, and is too small to have a two-letter code."""
    return (
        spelling.isalpha()
        and is_language(spelling)
        and len(two_letters(resolve(spelling).code)) > 2
    )


def is_pair(spelling: str) -> bool:
    """Whether a spelling can only be a pair: `en-sw` and `EN-DE`, but not `pt-BR` or `en_ewt`."""
    if is_language(spelling.lower() if spelling.isupper() else spelling):
        return False
    obscure = list(map(is_obscure, _sides(spelling) or ()))
    return bool(obscure) and not (any if "_" in spelling and "-" not in spelling else all)(obscure)


@lru_cache(maxsize=65536)
def _sides(spelling: str) -> Pair | None:
    if len(spelling) > 2 * LONGEST or _LOCALE.fullmatch(spelling):
        return None
    for cut in _BETWEEN.finditer(spelling):
        pair = spelling[: cut.start()], spelling[cut.end() :]
        words = (side.lower() in _WORDS or (side.isalpha() and names_metric(side)) for side in pair)
        if not any(words) and all(map(is_language, pair)):
            return pair
    return None


def with_directions(
    rows: pd.DataFrame, meanings: Mapping[str, str], notes: list[str]
) -> pd.DataFrame:
    """Raw rows with each pair as a target, in a task named `TASK:en-xx`.

    If one target of a task is a pair, all must be. A pair that lacks the constant side goes by
    its source.
    """
    meant = {target: meanings.get(target, target) for target in rows["target"].unique().tolist()}
    paired = rows["target"].isin([target for target, text in meant.items() if is_pair(text)])
    if not paired.any():
        return rows
    in_tasks = rows["task"].isin(rows["task"][paired].unique())
    tasks, targets = rows["task"].astype(object), rows["target"].astype(object)
    for task, part in rows[in_tasks & (rows["target"] != "")].groupby("task"):
        sides = {target: _sides(meant[target]) for target in part["target"].unique()}
        pairs = {target: pair for target, pair in sides.items() if pair}
        example = part["target"][paired].iloc[0]
        refuse(part, ~part["target"].isin(list(pairs)), partial(_no_pair, example))
        placed = place_pairs(pairs.values())
        places = {t: placed.get(pair, (f"{pair[0]}-xx", pair[1])) for t, pair in pairs.items()}
        names = {t: ":".join(filter(None, (task, way))) or "same" for t, (way, _) in places.items()}
        written = part["target"].astype(object)
        tasks[part.index] = written.map(names)
        targets[part.index] = written.map({t: target for t, (_, target) in places.items()})
    notes.append("Took each translation pair as one target, with its direction in the task's name.")
    return rows.assign(task=values.each(tasks), target=values.each(targets))


def _no_pair(example: str, row: pd.Series) -> str:
    return (
        f"{row['target']!r} is no pair of languages, but {example!r} is. Say what one of them is, "
        "as in --language en-jp=en-ja or --language fr-ca=fr-CA."
    )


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
