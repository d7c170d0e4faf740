"""Read the columns that say which run a row belongs to, in any layout."""

import re
from collections.abc import Collection

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import values
from perfpred.scores.keys import convert
from perfpred.scores.rows import listed, place, refuse
from perfpred.scores.sheet import Sheet


def check_unambiguous(sheet: Sheet, roles: dict[str, list[int]], named: Collection[str]) -> None:
    """Refuse two columns for one role, unless the options have `named` them."""
    for role, columns in roles.items():
        if len(columns) > 1 and role not in ("seed", "stderr") and role not in named:
            raise InputError(
                f"{sheet.name}: the {role} could be {' or '.join(map(sheet.label, columns[:5]))}. "
                f"Choose with --column {role}=NAME."
            )


def run_columns(sheet: Sheet, roles: dict[str, list[int]]) -> tuple[pd.DataFrame, list[int]]:
    """Each row's `file`, `row` and any `model`, `task` and `mix`; and the columns used."""
    rows = pd.DataFrame({"file": sheet.name, "row": sheet.body.index}, sheet.body.index)
    used = [role for role in ("model", "task") if role in roles]
    for role in used:
        rows[role] = sheet.joined(roles[role])
    if "checkpoint" in roles:
        rows["model"] = sheet.joined([*roles.get("model", [])[:1], *roles["checkpoint"]], "@")
        used.append("checkpoint")
    if "mix" in roles:
        rows["mix"] = sheet.text(roles["mix"][0])
        used.append("mix")
    elif "pivot" in roles and "size" in roles:
        rows["mix"] = sheet.text(roles["pivot"][0]).astype(str) + "\n"
        rows["mix"] += sheet.text(roles["size"][0]).astype(str)
        rows["mix"] = values.each(rows["mix"], convert(rows, "mix", _pair_up).get)
        used += ["pivot", "size"]
    elif "pivot" in roles:
        rows["mix"] = sheet.text(roles["pivot"][0])
        used.append("pivot")
    return rows, [column for role in used for column in roles[role]]


def check_pivots(rows: pd.DataFrame, roles: dict[str, list[int]]) -> None:
    """Refuse a score whose pivot is blank among others that are not, as merged cells leave it."""
    if "pivot" in roles and "mix" not in roles:
        blank = rows["mix"] == ""
        if blank.any() and not blank.all():
            scored = values.numbers(rows["score"])["value"].notna()
            refuse(rows, blank & scored, lambda _: "The pivot is blank. Name it on every row.")


def check_repeats(sheet: Sheet, cells: pd.DataFrame, seeds: list[int], unused: list[int]) -> None:
    """Refuse to average rows that a column of unknown meaning, such as `split`, tells apart."""
    if not unused:
        return
    keys = cells.drop(columns=["file", "row"]).assign(**{str(c): sheet.text(c) for c in seeds})
    repeated = keys.duplicated()
    if repeated.mean() < 0.25:
        return
    for column in unused:
        if re.search("date|time", sheet.headers[column], re.IGNORECASE):
            continue
        factor = sheet.text(column)[cells.index]
        if factor.nunique() <= len(cells) / 2 and not keys.assign(_=factor).duplicated().any():
            name = sheet.label(column)
            raise InputError(
                f"{place(cells[repeated].iloc[0])}: this repeats an earlier row but for {name!r} "
                f"({listed(factor.unique(), 3)}). Average them with --column 'seed={name}', or "
                f"keep them apart with --column 'task={name}' or --column 'model={name}'."
            )


def _pair_up(text: str) -> str:
    """The mix of LITMUS's two lists, such as "en, de" and "1000, 500", given on two lines."""
    pivots, _, sizes = (part.strip(" []()") for part in text.rpartition("\n"))
    names = [name.strip(" '\"") for name in re.split("[,;]", pivots)] if pivots else []
    amounts = re.split("[,;]", sizes) if len(names) > 1 else [sizes][: len(names)]
    if len(names) != len(amounts):
        raise InputError(f"The pivots {pivots!r} do not pair up with the sizes {sizes!r}.")
    return ",".join(f"{name}:{size.strip()}" for name, size in zip(names, amounts, strict=True))
