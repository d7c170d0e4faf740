"""Read one file or data frame with the reader that its layout calls for."""

from dataclasses import replace
from pathlib import Path

from perfpred.scores.headers import is_summary
from perfpred.scores.litmus import is_litmus, json_sheet, load_json, read_litmus
from perfpred.scores.long import read_long
from perfpred.scores.metrics import names_metric
from perfpred.scores.options import Options
from perfpred.scores.rows import Rows, listed
from perfpred.scores.sheet import NotScores, Sheet
from perfpred.scores.sheets import read_grids
from perfpred.scores.wide import language_columns, read_wide


def is_json(path: Path) -> bool:
    """Whether a file is named as JSON or JSON lines, packed or not."""
    return path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl"))


def read_file(path: Path, name: str, options: Options) -> dict[str, Rows]:
    """The rows of each score table in a file, by its title if the file has several."""
    if is_json(path):
        value = load_json(path)
        if is_litmus(value):
            return {"": read_litmus(value, name, options)}
        return {"": read_sheet(json_sheet(value, name), options)}
    grids = read_grids(path)
    tables, refusals = {}, {}
    for title, grid in grids.items():
        where = f"{name} [{title}]" if len(grids) > 1 else name
        try:
            tables[title] = read_sheet(Sheet.from_grid(grid, where, options), options)
        except NotScores as error:
            refusals[title] = error
    if not tables:
        raise next(iter(refusals.values()), NotScores(f"{name} holds no table."))
    title, first = next(iter(tables.items()))
    if refusals:
        note = f"Left out tables of {name} that hold no scores: {listed(refusals)}."
        tables[title] = first = replace(first, notes=(*first.notes, note))
    return tables if len(tables) > 1 else {"": first}


def read_sheet(sheet: Sheet, options: Options) -> Rows:
    """The rows of a sheet: wide if languages head its columns, else long."""
    if sheet.body.empty:
        raise NotScores(f"{sheet.name} has no rows under its header. Add the scores.")
    roles = sheet.roles(options)
    found = language_columns(sheet, roles, options)
    labels = roles.get("target") or _language_labels(sheet, roles, options)
    if _is_wide(sheet, roles, list(found), labels, options):
        return read_wide(sheet, roles, found, options)
    if not labels:
        raise NotScores(
            f"{sheet.name}: no languages among the headers ({listed(filter(None, sheet.headers))}) "
            "or down a column. Head the columns target and score, or use --column target=NAME."
        )
    return read_long(sheet, roles | {"target": labels}, options)


def _is_wide(
    sheet: Sheet, roles: dict[str, list[int]], found: list[int], labels: list[int], options: Options
) -> bool:
    """Whether languages head the scores. A few headers, such as `ter` or `aya`, only seem to."""
    if not found or not labels or options.rows in ("models", "pivots"):
        return bool(found)
    if "score" in roles or ("pivot" in roles and "target" in roles):
        return False
    languages = [column for column in found if not names_metric(sheet.headers[column])]
    numeric = [c for c, header in enumerate(sheet.headers) if header and sheet.is_numeric(c)]
    return len(languages) > sum(not is_summary(sheet.headers[column]) for column in numeric) / 2


def _language_labels(sheet: Sheet, roles: dict[str, list[int]], options: Options) -> list[int]:
    """The columns without a role that mostly hold languages."""
    taken = {column for columns in roles.values() for column in columns}
    free = [c for c in range(len(sheet.headers)) if c not in taken and sheet.is_text(c)]
    return [column for column in free if sheet.holds_languages(column, options.languages)]
