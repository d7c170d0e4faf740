"""Give each spelling in a table its language key."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import combinations

import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import NO_LANGUAGE, UNDETERMINED, Language, find_key, resolve
from perfpred.languages.codes import NO_SCRIPT
from perfpred.languages.spellings import written_code
from perfpred.scores import limits
from perfpred.scores.mixes import Amounts, written_amounts
from perfpred.scores.rows import place, refuse

# Codes of countries that are more often a slip for their language than the code of a small one.
_COUNTRIES = {"ch": "zh", "kr": "ko", "se": "sv"}


def convert[T](rows: pd.DataFrame, column: str, read: Callable[[str], T]) -> dict[str, T]:
    """What `read` makes of each distinct value of a column; its errors get the value's row."""
    results = {}
    for value in rows[column].unique().tolist():
        try:
            results[value] = read(value)
        except InputError as error:
            raise InputError(f"{place(rows[rows[column] == value].iloc[0])}: {error}") from error
    return results


def meaning(spelling: str, meanings: Mapping[str, str]) -> str:
    """The spelling to resolve in place of `spelling`; an `InputError` if that is no language."""
    if not spelling:
        raise InputError("The language is missing. Fill it in; note that pandas blanks nan and NA.")
    try:
        resolve(meanings.get(spelling, spelling))
    except InputError as error:
        raise InputError(
            f"{error} --language {spelling[:40] + '=CODE'!r} says what it is."
        ) from error
    return meanings.get(spelling, spelling)


def written_languages(
    rows: pd.DataFrame, meanings: Mapping[str, str]
) -> tuple[dict[str, Amounts], dict[str, str]]:
    """The amounts of each distinct mix, and the meaning of each target and pivot."""
    limits.check(rows["target"].nunique(), limits.LANGUAGES, "languages", "The table")
    told = rows[(rows["target"] != UNDETERMINED) | (UNDETERMINED in meanings)]
    meant = convert(told, "target", lambda spelling: meaning(spelling, meanings))

    def read_mix(mix: str) -> Amounts:
        amounts = written_amounts(mix)
        meant.update({p: meaning(p, meanings) for p, _ in amounts if p not in meant})
        return amounts

    return convert(rows, "mix", read_mix), meant


def check_grouping(rows: pd.DataFrame) -> None:
    """Refuse amounts such as 12.500, unless another amount shows that the point is a decimal one.

    Without a last 0, as in 1.125, one is doubtful only beside decimal commas or large amounts.
    """
    mixes = "\n".join(rows["mix"].unique())
    pointed = re.findall(r"(?<=[:=]) ?\d*\.\d+(?![\w.])", mixes)
    if not pointed or not all(re.fullmatch(r" ?[1-9]\d{0,2}\.\d{3}", size) for size in pointed):
        return
    commas = "score" in rows and rows["score"].astype(str).str.contains(",").any()
    is_odd = commas or re.search(r"[:=] ?\d{3}", mixes)
    if doubtful := next((size for size in pointed if is_odd or size.endswith("0")), None):
        refuse(
            rows,
            rows["mix"].str.contains(doubtful, regex=False),
            lambda _: f"{doubtful} may be a decimal or thousands. Write amounts ungrouped.",
        )


def assign_keys(
    rows: pd.DataFrame, pivots: Collection[str], meant: Mapping[str, str]
) -> dict[str, str]:
    """The key of each spelling. Spellings of one language share a key, unless used side by side.

    Side by side, as pivots or as targets of one run, `swa` and `swh` are two languages, and so
    are `pt` and `pt-BR`. Two targets such as `en` and `eng` are a collision.
    """
    languages = {spelling: resolve(text) for spelling, text in meant.items()}
    relatives = defaultdict(list)
    for spelling, language in languages.items():
        relatives[language.code].append(spelling)
    families = [family for family in relatives.values() if len(family) > 1]
    most = max(map(len, families), default=0)
    limits.check(most, limits.SPELLINGS, "spellings of one language", "The table")
    targets = _side_by_side(rows, {s: languages[s].code for family in families for s in family})
    pairs = set(targets)
    for family in families:
        pairs.update(combinations([spelling for spelling in family if spelling in pivots], 2))

    keys = {spelling: language.key for spelling, language in languages.items()}
    for pair in pairs:
        keys.update(_members_apart({spelling: meant[spelling] for spelling in pair}))
    for (one, other), row in targets.items():
        if keys[one] == keys[other]:
            raise InputError(
                f"{place(rows.loc[row])}: {one!r} and {other!r} are both {languages[one].name}, "
                f"in one run. Keep one, or say what the other is with --language '{other}=CODE'."
            )
    apart = {keys[spelling] for pair in pairs for spelling in pair}
    for family in families:
        others = {keys[spelling] for spelling in family}
        for spelling in family:
            found = find_key(meant[spelling], others - {keys[spelling]})
            if keys[spelling] not in apart and _detail(found) > _detail(keys[spelling]):
                keys[spelling] = found
    return ({UNDETERMINED: NO_LANGUAGE} if (rows["target"] == UNDETERMINED).any() else {}) | keys


def doubts(labels: Mapping[str, str], meanings: Mapping[str, str]) -> list[str]:
    """Notes on spellings that are valid but may not mean what they say: `kr` is Kanuri."""
    return [
        f"Took {written!r} as {resolve(written).name}. For {resolve(meant).name}, give "
        f"--language {written}={meant}."
        for written in labels.values()
        if (meant := _COUNTRIES.get(written.lower())) and written not in meanings
        if resolve(meant).key not in labels
    ]


def _side_by_side(rows: pd.DataFrame, codes: Mapping[str, str]) -> dict[tuple[str, str], int]:
    """The pairs of spellings with one code that are targets of one run, each with a row."""
    run = ["file", "model", "task", "mix", "code"]
    found = rows.loc[rows["target"].isin(codes), [*run[:-1], "target"]].drop_duplicates()
    found = found.assign(code=found["target"].astype(str).map(codes)).reset_index()
    pairs = found.merge(found, on=run).query("index_x < index_y")
    pairs = pairs.drop_duplicates(["target_x", "target_y"])
    return {(pair.target_x, pair.target_y): pair.index_y for pair in pairs.itertuples()}


def _members_apart(pair: Mapping[str, str]) -> dict[str, str]:
    """Keys that keep two ISO 639-3 codes apart where they would otherwise share one."""
    codes = {spelling: written_code(text) for spelling, text in pair.items()}
    language, *others = {resolve(text) for text in pair.values()}
    if others or len(set(codes.values()) - {""}) < 2:
        return {}
    return {s: replace(language, variety=c).key for s, c in codes.items() if c != language.code}


def _detail(key: str) -> int:
    """How much a key says beyond its code."""
    language = Language.from_key(key)
    return bool(language.variety) + (language.script != NO_SCRIPT)
