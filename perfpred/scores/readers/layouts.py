"""Read one file or data frame with the reader that its layout calls for."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from perfpred.errors import InputError
from perfpred.languages.codes import two_letters
from perfpred.scores.metrics import is_unnamed, metric_in, names_metric
from perfpred.scores.options import Options
from perfpred.scores.readers import harness, mteb
from perfpred.scores.readers.documents import is_json, json_table, load_json
from perfpred.scores.readers.grids import read_grids
from perfpred.scores.readers.headers import heading, is_summary
from perfpred.scores.readers.litmus import is_litmus, read_litmus
from perfpred.scores.readers.long import read_long
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.readers.runs import with_amounts
from perfpred.scores.readers.wide import language_columns, read_wide, task_columns
from perfpred.scores.rows import listed

Found: TypeAlias = RawTable | harness.Result | mteb.TaskResult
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
        if isinstance(each, RawTable)
        else each
        for title, found in tables.items()
        for each in found
    ]


def read_table(table: RawTable, options: Options) -> list[Found]:
    """What a table holds: predictions and gold, or scores, wide if languages head its columns."""
    if table.body.empty:
        raise NotScores(f"{table.name} has no rows under its header. Add the scores.")
    roles = _with_score(table, table.roles(options), options)
    if "score" not in roles and (
        examples := harness.read_predictions(table.frame, Path(table.name))
    ):
        return [*examples]
    if summary := harness.read_summary(table, roles, options):
        return [*summary]
    found = language_columns(table, roles, options)
    labels = roles.get("target") or _language_labels(table, roles, options)
    if not found and not labels:
        found = task_columns(table)
    if _is_wide(table, roles, list(found), labels, options):
        return [read_wide(table, roles, found, options)]
    if not labels:
        _check_numbers(table, options)
        raise NotScores(
            f"{table.name}: no languages among the headers ({listed(filter(None, table.headers))}) "
            "or down a column. Head the columns target and score, or use --column target=NAME."
        )
    return [read_long(table, roles | {"target": labels}, options)]


def _read_json(path: Path, name: str, options: Options) -> list[Found]:
    if unparsed := mteb.unwanted(path, options):
        return [unparsed]
    if path.name == "model_meta.json":
        raise NotScores(f"{name} describes a model for MTEB. Give the files of its tasks.")
    value = load_json(path)
    if mteb.is_results(value):
        return [mteb.read_results(value, path, options.metric)]
    if results := harness.read_document(value, path):
        return [*results]
    if is_litmus(value):
        return [read_litmus(value, name, options)]
    return _read_titled(json_table(value, name), options)


def _read_grids(
    path: Path, name: str, options: Options, notes: list[str]
) -> dict[str, list[Found]]:
    grids = read_grids(path)
    tables, refusals = {}, {}
    for title, grid in grids.items():
        where = f"{name} [{title}]" if len(grids) > 1 else name
        try:
            tables[title] = _read_titled(RawTable.from_grid(grid, where, options), options, title)
        except NotScores as error:
            refusals[title] = error
    if not tables:
        raise next(iter(refusals.values()), NotScores(f"{name} holds no table."))
    if refusals:
        notes.append(f"Left out tables of {name} that hold no scores: {listed(refusals)}.")
    return tables


def _read_titled(table: RawTable, options: Options, title: str = "") -> list[Found]:
    """What a file's table holds. Where only its title or name says `WER`, that is the metric."""
    found = read_table(table, options)
    rows = found[0]
    cost = metric_in(f"{title} {table.title} {table.headers[0]} {Path(table.name).name}")
    if not cost or options.metric or not isinstance(rows, RawTable):
        return found
    if "metric" in rows.frame and not all(map(is_unnamed, rows.frame["metric"].unique())):
        return found
    note = f"Took the metric from the title or name of {table.name}; --metric names another."
    return [replace(rows, frame=rows.frame.assign(metric=cost), notes=(*rows.notes, note))]


def _with_score(
    table: RawTable, roles: dict[str, list[int]], options: Options
) -> dict[str, list[int]]:
    """The roles, with `F1` as the score in `en,hi,target,F1`, where the languages head amounts."""
    if "score" in roles or "target" not in roles or options.rows:
        return roles
    measured = [c for c, header in enumerate(table.headers) if _is_bare_metric(header, options)]
    scored = roles | {"score": measured}
    if measured and "amounts" in with_amounts(table, scored, options):
        return scored if table.text(roles["target"][0]).duplicated().any() else roles
    return roles


def _is_bare_metric(header: str, options: Options) -> bool:
    return names_metric(header) and not (
        heading(header, options.languages).language or is_summary(header)
    )


def _check_numbers(table: RawTable, options: Options) -> None:
    """Refuse a table whose languages head cells such as `83.5 / 72.2`."""
    for column, header in enumerate(table.headers):
        cells = table.text(column) if heading(header, options.languages).language else []
        if several := next((cell for cell in cells if _SEVERAL.match(cell)), None):
            raise InputError(
                f"{table.name}, column {header!r}: {several[:40]!r} is not one score. Keep one "
                f"number in each cell, or give each metric a column, as in '{header}_f1'."
            )


def _is_wide(
    table: RawTable,
    roles: dict[str, list[int]],
    found: list[int],
    labels: list[int],
    options: Options,
) -> bool:
    """Whether languages head the scores. A few headers, such as `ter` or `aya`, only seem to."""
    if not found or not labels or options.rows in ("models", "pivots"):
        return bool(found)
    if "score" in roles or ("pivot" in roles and "target" in roles):
        return False
    if "target" in roles and not options.rows and _are_acronyms(table, found, labels[0]):
        return False
    languages = [column for column in found if not names_metric(table.headers[column])]
    numeric = [c for c, header in enumerate(table.headers) if header and table.is_numeric(c)]
    return len(languages) > sum(not is_summary(table.headers[column]) for column in numeric) / 2


def _are_acronyms(table: RawTable, found: list[int], labels: int) -> bool:
    """Whether all headers are like `NER` and `pos`: codes of small languages that no row names."""
    headers = {table.headers[column].lower() for column in found}
    small = all(len(header) == 3 and two_letters(header) == header for header in headers)
    return small and headers.isdisjoint(name.lower() for name in table.text(labels).unique())


def _language_labels(table: RawTable, roles: dict[str, list[int]], options: Options) -> list[int]:
    """The columns without a role that mostly hold languages."""
    taken = {column for columns in roles.values() for column in columns}
    free = [c for c in range(len(table.headers)) if c not in taken and table.is_text(c)]
    return [column for column in free if table.holds_languages(column, options.languages)]
