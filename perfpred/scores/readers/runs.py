"""Read the columns that say which run a row belongs to, in any layout."""

import re
from collections.abc import Collection
from functools import reduce

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import values
from perfpred.scores.keys import convert
from perfpred.scores.metrics import names_metric
from perfpred.scores.options import Options
from perfpred.scores.readers.headers import heading, is_summary, is_summary_row
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import listed, place, refuse

_ALSO_ABBREVIATIONS = {"bs", "id", "min", "no", "sd", "se", "ter", "wer", "ppl"}
_INCIDENTAL = r"date|time|note|comment|host|job|std|^column "
_OF_MODEL = r"param|^(model.)?size|variant|quant|^(section|setting|lr)$"


def check_unambiguous(table: RawTable, roles: dict[str, list[int]], named: Collection[str]) -> None:
    """Refuse two columns for one role, unless the options have `named` them."""
    for role, columns in roles.items():
        if len(columns) > 1 and role not in ("seed", "stderr") and role not in named:
            raise InputError(
                f"{table.name}: the {role} could be {' or '.join(map(table.label, columns[:5]))}. "
                f"Choose with --column {role}=NAME."
            )


def with_amounts(
    table: RawTable, roles: dict[str, list[int]], options: Options
) -> dict[str, list[int]]:
    """The roles, with `amounts` where a long table gives its mixes as a column per pivot."""
    taken = {column for columns in roles.values() for column in columns}
    pivots = [
        column
        for column, header in enumerate(table.headers)
        if column not in taken and heading(header, options.languages).language == header != ""
        if table.is_numeric(column) and not table.is_index(column)
    ]
    telling = {table.headers[column].lower() for column in pivots} - _ALSO_ABBREVIATIONS
    has_mix = "mix" in roles or "pivot" in roles
    return roles | {"amounts": pivots} if len(telling) > 1 and not has_mix else roles


def run_columns(table: RawTable, roles: dict[str, list[int]]) -> tuple[pd.DataFrame, list[int]]:
    """Each row's place, and the columns that name its run and repeat; and the columns used."""
    rows = pd.DataFrame({"file": table.name, "row": table.body.index}, table.body.index)
    used: list[str] = [
        role for role in ("model", "task", "checkpoint", "seed", "mix") if role in roles
    ]
    for role in used:
        rows[role] = table.joined(roles[role])
    if "shots" in roles and (shots := table.text(roles["shots"][0])).nunique() > 1:
        suffix = values.each(shots, lambda n: n and f" ({n.removesuffix('-shot')}-shot)")
        task = rows["task"].astype(str) if "task" in rows else "task"
        rows["task"] = task + suffix.astype(str)
        used.append("shots")
    if "pivot" in roles and "mix" not in roles:
        rows["mix"] = table.text(roles["pivot"][0])
        used.append("pivot")
        if "size" in roles and not _is_test_size(table, roles):
            rows["mix"] = rows["mix"].astype(str) + "\n" + table.text(roles["size"][0]).astype(str)
            rows["mix"] = values.each(rows["mix"], convert(rows, "mix", _pair_up).__getitem__)
            used.append("size")
    if "amounts" in roles:
        parts = (
            f"{table.headers[c]}:" + table.text(c).astype(str).replace("", "0")
            for c in roles["amounts"]
        )
        rows["mix"] = reduce(lambda mix, part: mix + ";" + part, parts)
        used.append("amounts")
    return rows, [column for role in used for column in roles[role]]


def with_checkpoints(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each `checkpoint` in its model's name, as `NAME@CHECKPOINT`."""
    if "checkpoint" not in rows:
        return rows
    step = values.each(rows["checkpoint"]).astype(str)
    name = rows["model"].astype(str).replace("", "model")
    return rows.assign(model=values.each(name.where(step == "", name + "@" + step)))


def check_pivots(rows: pd.DataFrame, roles: dict[str, list[int]]) -> None:
    """Refuse a score whose pivot is blank among others that are not, as merged cells leave it."""
    if "pivot" in roles and "mix" not in roles:
        blank = rows["mix"] == ""
        if blank.any() and not blank.all():
            scored = values.numbers(rows["score"])["value"].notna()
            refuse(rows, blank & scored, lambda _: "The pivot is blank. Name it on every row.")


def check_repeats(
    table: RawTable, cells: pd.DataFrame, roles: dict[str, list[int]], unused: list[int]
) -> None:
    """Refuse to average rows that a column of unknown meaning, such as `split`, tells apart."""
    factors = [c for c in unused if not re.search(_INCIDENTAL, table.label(c).lower())]
    if not factors:
        return
    keys = cells.drop(columns="row")
    repeated = keys.duplicated()
    for column in factors if repeated.any() else []:
        name, factor = table.label(column), table.text(column)[cells.index]
        explained = repeated & ~keys.assign(factor=factor).duplicated()
        role = "model" if "model" in roles and re.search(_OF_MODEL, name.lower()) else "task"
        if explained.any() and not (
            is_summary(name) or names_metric(name) or table.is_index(column)
        ):
            apart = [f"--column '{role}={table.label(c)}'" for c in [*roles.get(role, []), column]]
            raise InputError(
                f"{place(cells[explained].iloc[0])}: this repeats an earlier row but for {name!r} "
                f"({listed(factor.unique(), 3)}). Average them with --column 'seed={name}', or "
                f"keep them apart with {' '.join(apart)}."
            )


def _is_test_size(table: RawTable, roles: dict[str, list[int]]) -> bool:
    """Whether a column that is headed just `size` goes with the target, and not with the pivot."""
    if "target" not in roles or table.headers[roles["size"][0]].lower() != "size":
        return False
    sizes, targets = table.text(roles["size"][0]), table.text(roles["target"][0])
    return sizes.nunique() > 1 and sizes.groupby(targets).nunique().max() == 1


def _pair_up(text: str) -> str:
    """The mix of LITMUS's two lists, such as "en, de" and "1000, 500", given on two lines."""
    pivots, _, sizes = (part.strip(" []()") for part in text.rpartition("\n"))
    if is_summary_row(pivots):
        return pivots
    names = [name.strip(" '\"") for name in re.split("[,;]", pivots)] if pivots else []
    amounts = (
        re.split("[,;]", sizes) if len(names) > 1 else [sizes] * bool(names or sizes.strip("0"))
    )
    if len(names) != len(amounts):
        raise InputError(f"The pivots {pivots!r} do not pair up with the sizes {sizes!r}.")
    return ",".join(f"{name}:{size.strip()}" for name, size in zip(names, amounts, strict=True))
