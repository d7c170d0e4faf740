"""Read what a user asks for: lists of languages, and a number per language."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from perfpred.errors import InputError
from perfpred.languages import find_key
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import Floats

Languages = str | Sequence[str]
PerLanguage = float | str | Mapping[str, float] | None
"""One number for all languages, or one each: `{"sw": 2, "te": 0.5}` or `"sw:2,te:0.5"`."""


def parse_languages(table: ScoreTable, languages: Languages, what: str) -> dict[str, str]:
    """The user's spelling of each language by its key, in the user's order."""
    names = languages.split(",") if isinstance(languages, str) else languages
    known = {*table.targets, *table.pivots}
    labels: dict[str, str] = {}
    for name in filter(None, map(str.strip, names)):
        key = find_key(name, known)
        if key in labels:
            raise InputError(
                f"The {what} name one language twice, as {labels[key]} and {name}. Keep one."
            )
        labels[key] = name
    if not labels:
        raise InputError(f"Name at least one language among the {what}, such as sw,yo.")
    return labels


def parse_numbers(
    table: ScoreTable,
    given: PerLanguage,
    keys: Sequence[str],
    what: str,
    *,
    default: float,
    signed: bool = False,
) -> Floats:
    """A number for each of `keys`; `default` for those that `given` leaves out.

    Only `signed` numbers may be negative.
    """
    if given is None:
        return np.full(len(keys), float(default))
    if isinstance(given, Mapping):
        pairs = [(name, str(value)) for name, value in given.items()]
    elif ":" in (text := str(given).replace("=", ":")):
        pairs = [part.partition(":")[::2] for part in text.split(",") if part.strip()]
    else:
        return np.full(len(keys), _number(text, what, signed))
    values = [_number(value, what, signed) for _, value in pairs]
    if not all(name.strip() for name, _ in pairs):
        raise InputError(f"Each of the {what} needs its language, as in sw:2,te:0.5.")
    named = parse_languages(table, [name for name, _ in pairs], what) if pairs else {}
    if unrelated := [name for key, name in named.items() if key not in keys]:
        raise InputError(
            f"The {what} name {', '.join(unrelated)}, which is not among the languages that they "
            "are for. Add it to those, or leave it out."
        )
    found = dict(zip(named, values, strict=True))
    return np.array([found.get(key, default) for key in keys], float)


def parse_weights(table: ScoreTable, given: PerLanguage, targets: Sequence[str]) -> Floats:
    """Each target's share of the total weight."""
    weights = parse_numbers(table, given, targets, "weights", default=1)
    if not weights.any():
        raise InputError("All the weights are 0. Give at least one target a weight.")
    return weights / weights.sum()


def parse_costs(table: ScoreTable, given: PerLanguage, keys: Sequence[str]) -> Floats:
    """What one unit of each language costs; 1 unless given."""
    costs = parse_numbers(table, given, keys, "costs", default=1)
    if not costs.all():
        raise InputError("A cost of 0 sets no limit. Give every language a cost above 0.")
    return costs


def check_budget(budget: float | None) -> None:
    """Refuse a budget that is no amount of money."""
    if budget is not None and not 0 <= budget < math.inf:
        raise InputError(f"The budget must be a number from 0 up, not {budget}.")


def _number(text: str, what: str, signed: bool) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (value < 0 and not signed):
        kind = "numbers" if signed else "numbers from 0 up"
        raise InputError(
            f"The {what} must be {kind}, not {text.strip()[:40]!r}. Give one for all "
            "languages, or one each as in sw:2000,te:0.5, with no comma inside a number."
        )
    return value
