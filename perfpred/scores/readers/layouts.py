"""Read one file or data frame with the reader that its layout calls for."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from perfpred.errors import InputError
from perfpred.languages.codes import two_letters
from perfpred.scores.metrics import cost_in, names_metric
from perfpred.scores.options import Options
from perfpred.scores.readers import harness, mteb
from perfpred.scores.readers.documents import is_json, json_sheet, load_json
from perfpred.scores.readers.grids import read_grids
from perfpred.scores.readers.headers import heading, is_summary
from perfpred.scores.readers.litmus import is_litmus, read_litmus
from perfpred.scores.readers.long import read_long
from perfpred.scores.readers.runs import with_amounts
from perfpred.scores.readers.sheet import NotScores, Sheet
from perfpred.scores.readers.wide import language_columns, read_wide, task_columns
from perfpred.scores.rows import Rows, listed

Found: TypeAlias = Rows | harness.Result | mteb.TaskResult
"""A table's rows, or a harness's result, which becomes rows only once all files are read."""

_SEVERAL = re.compile(r"\d+[.,]\d+%? ?/ ?\d")


def stem(path: Path) -> str:
    """A file's name without its suffixes."""
    return Path(path.name.removesuffix(".gz")).stem


def read_file(path: Path, name: str, options: Options, notes: list[str]) -> list[Found]:
    """What a file holds. Its tables are named after it, or by their titles if it has several."""
    if is_json(path):
        tables = {"": _read_json(path, name, options)}
    else:
        tables = _read_grids(path, name, options, notes)
    return [
        replace(each, name=title if len(tables) > 1 else str(path.parent / stem(path)))
        if isinstance(each, Rows)
        else each
        for title, found in tables.items()
        for each in found
    ]


def read_sheet(sheet: Sheet, options: Options) -> list[Found]:
    """What a sheet holds: predictions and gold, or scores, wide if languages head its columns."""
    if sheet.body.empty:
        raise NotScores(f"{sheet.name} has no rows under its header. Add the scores.")
    roles = _with_score(sheet, sheet.roles(options), options)
    if "score" not in roles and harness.is_predictions(sheet.frame):
        distinct = sheet.frame.loc[:, ~sheet.frame.columns.duplicated()]
        return [*harness.read_predictions(distinct, sheet.name)]
    found = language_columns(sheet, roles, options)
    labels = roles.get("target") or _language_labels(sheet, roles, options)
    if not found and not labels:
        found = task_columns(sheet)
    if _is_wide(sheet, roles, list(found), labels, options):
        return [read_wide(sheet, roles, found, options)]
    if not labels:
        _check_numbers(sheet, options)
        raise NotScores(
            f"{sheet.name}: no languages among the headers ({listed(filter(None, sheet.headers))}) "
            "or down a column. Head the columns target and score, or use --column target=NAME."
        )
    return [read_long(sheet, roles | {"target": labels}, options)]


def _read_json(path: Path, name: str, options: Options) -> list[Found]:
    if unparsed := mteb.unwanted(path, options):
        return [unparsed]
    if path.name == "model_meta.json":
        raise NotScores(f"{name} describes a model for MTEB. Give the files of its tasks.")
    value = load_json(path)
    if mteb.is_results(value):
        return [mteb.read_results(value, path, options.metric)]
    if harness.is_results(value):
        return [*harness.read_results(value, path)]
    if isinstance(value, list) and value and harness.is_samples(value[0]):
        return [*harness.read_samples(value, path)]
    if is_litmus(value):
        return [read_litmus(value, name, options)]
    return _read_titled(json_sheet(value, name), options)


def _read_grids(
    path: Path, name: str, options: Options, notes: list[str]
) -> dict[str, list[Found]]:
    grids = read_grids(path)
    tables, refusals = {}, {}
    for title, grid in grids.items():
        where = f"{name} [{title}]" if len(grids) > 1 else name
        try:
            tables[title] = _read_titled(Sheet.from_grid(grid, where, options), options, title)
        except NotScores as error:
            refusals[title] = error
    if not tables:
        raise next(iter(refusals.values()), NotScores(f"{name} holds no table."))
    if refusals:
        notes.append(f"Left out tables of {name} that hold no scores: {listed(refusals)}.")
    return tables


def _read_titled(sheet: Sheet, options: Options, title: str = "") -> list[Found]:
    """What a file's sheet holds. Where only its title or name says `WER`, that is the metric."""
    found = read_sheet(sheet, options)
    rows = found[0]
    cost = cost_in(f"{title} {sheet.title} {sheet.headers[0]} {Path(sheet.name).name}")
    if not cost or options.metric or not isinstance(rows, Rows):
        return found
    if "metric" in rows.frame and not rows.frame["metric"].str.lower().isin(["", "score"]).all():
        return found
    note = f"Took the metric from the title or name of {sheet.name}; --metric names another."
    return [replace(rows, frame=rows.frame.assign(metric=cost), notes=(*rows.notes, note))]


def _with_score(
    sheet: Sheet, roles: dict[str, list[int]], options: Options
) -> dict[str, list[int]]:
    """The roles, with `F1` as the score in `en,hi,target,F1`, where the languages head amounts."""
    if "score" in roles or "target" not in roles or options.rows:
        return roles
    measured = [c for c, header in enumerate(sheet.headers) if _is_bare_metric(header, options)]
    scored = roles | {"score": measured}
    if measured and "amounts" in with_amounts(sheet, scored, options):
        return scored if sheet.text(roles["target"][0]).duplicated().any() else roles
    return roles


def _is_bare_metric(header: str, options: Options) -> bool:
    return names_metric(header) and not (
        heading(header, options.languages).language or is_summary(header)
    )


def _check_numbers(sheet: Sheet, options: Options) -> None:
    """Refuse a table whose languages head cells such as `83.5 / 72.2`."""
    for column, header in enumerate(sheet.headers):
        cells = sheet.text(column) if heading(header, options.languages).language else []
        if several := next((cell for cell in cells if _SEVERAL.match(cell)), None):
            raise InputError(
                f"{sheet.name}, column {header!r}: {several[:40]!r} is not one score. Keep one "
                f"number in each cell, or give each metric a column, as in '{header}_f1'."
            )


def _is_wide(
    sheet: Sheet, roles: dict[str, list[int]], found: list[int], labels: list[int], options: Options
) -> bool:
    """Whether languages head the scores. A few headers, such as `ter` or `aya`, only seem to."""
    if not found or not labels or options.rows in ("models", "pivots"):
        return bool(found)
    if "score" in roles or ("pivot" in roles and "target" in roles):
        return False
    if "target" in roles and not options.rows and _are_acronyms(sheet, found, labels[0]):
        return False
    languages = [column for column in found if not names_metric(sheet.headers[column])]
    numeric = [c for c, header in enumerate(sheet.headers) if header and sheet.is_numeric(c)]
    return len(languages) > sum(not is_summary(sheet.headers[column]) for column in numeric) / 2


def _are_acronyms(sheet: Sheet, found: list[int], labels: int) -> bool:
    """Whether all headers are like `NER` and `pos`: codes of small languages that no row names."""
    headers = {sheet.headers[column].lower() for column in found}
    small = all(len(header) == 3 and two_letters(header) == header for header in headers)
    return small and headers.isdisjoint(name.lower() for name in sheet.text(labels).unique())


def _language_labels(sheet: Sheet, roles: dict[str, list[int]], options: Options) -> list[int]:
    """The columns without a role that mostly hold languages."""
    taken = {column for columns in roles.values() for column in columns}
    free = [c for c in range(len(sheet.headers)) if c not in taken and sheet.is_text(c)]
    return [column for column in free if sheet.holds_languages(column, options.languages)]
