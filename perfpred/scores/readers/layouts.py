"""Read one file or data frame with the reader that its layout calls for."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.scores import values
from perfpred.scores.metrics import is_unnamed, metric_in, names_metric, words
from perfpred.scores.options import Options
from perfpred.scores.pairs import is_obscure
from perfpred.scores.readers import harness, mteb
from perfpred.scores.readers.documents import json_table, load_json
from perfpred.scores.readers.headers import heading, is_summary, says_target
from perfpred.scores.readers.litmus import is_litmus, read_litmus
from perfpred.scores.readers.long import read_long
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.readers.runs import with_amounts
from perfpred.scores.readers.wide import language_columns, read_wide, task_columns
from perfpred.scores.rows import listed, refuse

type Found = RawTable | list[harness.Result] | mteb.TaskResult
"""A table's rows, or a tool's results, which become rows only once all files are read."""

# The headers of what perfpred writes: predictions, plans, errors and ranks.
_OWN_OUTPUTS = [
    {"predicted", "lower", "upper"},
    {"predicted", "basis"},
    {"predicted", "predictor"},
    {"predicted", "rank"},
    {"after", "basis"},
    {"baseline_mae"},
    {"average_rank"},
    {"average rank (lower is better)"},
]
_SLASHED = re.compile(r"[\w+-]+(?: ?/ ?[\w+-]+)+")


def read_table(table: RawTable, options: Options) -> Found:
    """What a table holds: predictions and gold, or scores, wide if languages head its columns."""
    if table.body.empty:
        raise NotScores(f"{table.name} has no rows under its header. Add the scores.")
    if any(own <= {header.lower() for header in table.headers} for own in _OWN_OUTPUTS):
        raise NotScores(f"{table.name} holds perfpred's own answers. Give measured scores.")
    roles = _with_score(table, table.roles(options), options)
    results = [] if "score" in roles else harness.read_predictions(table.frame, Path(table.name))
    if results := results or harness.read_summary(table, roles, options):
        return results
    found = language_columns(table, roles, options)
    labels = roles.get("target") or _language_labels(table, roles, options)
    if not found and not labels:
        found = task_columns(table)
    if _is_wide(table, roles, list(found), labels, options):
        return read_wide(table, roles, found, options)
    if not labels:
        raise NotScores(
            f"{table.name}: no languages among the headers ({listed(filter(None, table.headers))}) "
            "or down a column. Head the columns target and score, or use --column target=NAME."
        )
    return read_long(table, roles | {"target": _once_each(table, roles, labels, options)}, options)


def read_json(path: Path, name: str, options: Options) -> Found:
    """What a JSON file holds."""
    if unparsed := mteb.unwanted(path, options):
        return unparsed
    if path.name == "model_meta.json":
        raise NotScores(f"{name} describes a model for MTEB. Give the files of its tasks.")
    value = load_json(path)
    if mteb.is_results(value):
        return mteb.read_results(value, path, options.metric)
    if results := harness.read_document(value, path):
        return results
    if is_litmus(value):
        return read_litmus(value, name, options)
    return read_titled(json_table(value, name), options)


def read_titled(table: RawTable, options: Options, title: str = "") -> Found:
    """What a file's table holds. Where no column names the metric, the nearest words may."""
    if not isinstance(rows := read_table(table, options), RawTable):
        return rows
    around = [table.headers[0], title, table.title, *table.headings, Path(table.name).name]
    frame, notes = rows.frame, list(rows.notes)
    is_named = "metric" in frame and not all(map(is_unnamed, frame["metric"].unique()))
    if table.has_several:
        named = (name for text in around for name in _SLASHED.findall(text[:2000]))
        name = next((name for name in named if all(map(names_metric, name.split("/")))), "")
        frame = _one_score_each(frame if is_named else frame.assign(metric=name))
    elif not is_named and not options.metric and (metric := metric_in(*around)):
        frame = frame.assign(metric=metric)
        notes += [
            f"Took the metric from the title or name of {table.name}; --metric names another."
        ]
    return replace(rows, frame=frame, notes=tuple(notes))


def changed(found: Found, **changes: Any) -> Found:
    """A table with other fields. A tool's results name themselves, and stay as they are."""
    return replace(found, **changes) if isinstance(found, RawTable) else found


def _one_score_each(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with `83.5 / 72.2` under `F1 / EM` as a row for each."""
    cells = rows["score"].astype(object).map(values.tidy)
    rows = rows.assign(
        score=[cell.split("/") if values.SEVERAL.match(cell) else [cell] for cell in cells],
        metric=[re.split(" ?/ ?", name) for name in rows["metric"]],
    )
    is_missing = cells.str.fullmatch(r"[\W_]*|[nN]/?[aA]")
    refuse(
        rows,
        (rows["score"].str.len() != rows["metric"].str.len()) & ~is_missing,
        lambda row: (
            f"{cells[row.name][:40]!r} is not one score for each metric. Name the metrics in the "
            "header or title, as in 'F1 / EM', or give each a column, as in 'en_f1'."
        ),
    )
    missing = rows[is_missing].assign(score="", metric="")
    return pd.concat([rows[~is_missing].explode(["score", "metric"]), missing], ignore_index=True)


def _with_score(
    table: RawTable, roles: dict[str, list[int]], options: Options
) -> dict[str, list[int]]:
    """The roles, with `F1` as the score in `en,hi,target,F1`, where the languages head amounts."""
    if "score" in roles or "target" not in roles or options.rows:
        return roles
    measured = [
        column
        for column, header in enumerate(table.headers)
        if names_metric(header)
        and not (heading(header, options.languages).language or is_summary(header))
    ]
    scored = roles | {"score": measured}
    has_mixes = measured and "amounts" in with_amounts(table, scored, options)
    return scored if has_mixes and table.text(roles["target"][0]).duplicated().any() else roles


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
    """Whether all headers are codes that no row names: obscure ones as `NER`, or a lone `PER`."""
    headers = {table.headers[column] for column in found}
    small = all(
        len(h) == 3 and (is_obscure(h.lower()) or (h.isupper() and len(found) == 1))
        for h in headers
    )
    return small and set(map(str.lower, headers)).isdisjoint(
        map(str.lower, table.text(labels).unique())
    )


def _language_labels(table: RawTable, roles: dict[str, list[int]], options: Options) -> list[int]:
    """The columns without a role that mostly hold languages."""
    taken = {column for columns in roles.values() for column in columns}
    free = [c for c in range(len(table.headers)) if c not in taken and table.is_text(c)]
    free = [c for c in free if not {"country", "region"} & {*words(table.headers[c])}]
    return [column for column in free if table.holds_languages(column, options.languages)]


def _once_each(
    table: RawTable, roles: dict[str, list[int]], labels: list[int], options: Options
) -> list[int]:
    """Of several columns of languages, the only one that has each language once in a run."""
    if "target" in options.columns or any(says_target(table.headers[c]) for c in labels):
        return labels
    columns = list(dict.fromkeys([*labels, *_language_labels(table, roles, options)]))
    run = [c for role in ("model", "task", "pivot", "mix", "metric") for c in roles.get(role, [])]
    once = [c for c in columns if len(columns) > 1 and not table.body.duplicated([*run, c]).any()]
    return once if len(once) == 1 else labels
