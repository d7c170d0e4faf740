"""Wide tables, with a column per language: pivot x target matrices, and model x language."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import values
from perfpred.scores.metrics import words
from perfpred.scores.options import Options
from perfpred.scores.pairs import is_obscure
from perfpred.scores.readers.harness import split_task_names
from perfpred.scores.readers.headers import (
    FEW,
    Heading,
    heading,
    is_summary,
    resembles_language,
    role_of,
)
from perfpred.scores.readers.long import without_summaries
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.readers.runs import check_pivots, check_repeats, check_unambiguous, run_columns
from perfpred.scores.rows import note

_PIVOT_WORDS = {"pivot", "source", "src", "train", "trained", "training"}
_TARGET_WORDS = {"target", "targets", "tgt", "trg", "test", "eval"}
# Beside the first headers, the second sum up languages, though they are also codes of some.
_LOOKALIKES = [
    (("max", "min"), ("min", "sd")),
    (("high", "low"), ("low", "mid", "med")),
    (("hrl", "lrl"), ("mrl", "lrl")),
]


def language_columns(
    table: RawTable, roles: dict[str, list[int]], options: Options
) -> dict[int, Heading]:
    """The columns that a language heads. A bare `stderr` belongs to the column before it."""
    named = {c for role in options.columns for c in roles[role]}
    headers = {header.lower() for header in table.headers}
    summaries = {code for signs, codes in _LOOKALIKES if {*signs} <= headers for code in codes}
    found: dict[int, Heading] = {}
    for column, header in enumerate(table.headers):
        if column in named or header.lower() in summaries - options.languages.keys():
            continue
        parts = heading(header, options.languages)
        if parts.is_stderr and not parts.language and column - 1 in found:
            found[column] = replace(found[column - 1], is_stderr=True)
        elif parts.language and not table.is_index(column):
            found[column] = parts
    # A column of words is not a language's, unless it is a faulty one among the others.
    scored = [column for column in found if not table.is_text(column)]
    span = range(scored[0], scored[-1] + 1) if scored else ()
    found = {column: parts for column, parts in found.items() if column in span}
    return {} if _are_words(table, found, options) else found


def _are_words(table: RawTable, found: dict[int, Heading], options: Options) -> bool:
    """Whether a few headers only look like obscure codes: `RTE`, or `arc` beside `mmlu`."""
    codes = {parts.language for parts in found.values()}
    if len(codes) >= FEW or not all(is_obscure(c) and c not in options.languages for c in codes):
        return False
    others = [
        h for c, h in enumerate(table.headers) if c not in found and h and table.is_numeric(c)
    ]
    return all(map(str.isupper, codes)) or sum(not is_summary(h) for h in others) > len(found)


def _check_counts(table: RawTable, found: dict[int, Heading], options: Options) -> None:
    """Refuse an outer column, such as `lg`, that has whole numbers where the others have scores.

    The last may be a weak language's, and a few scores may be whole by chance, so those are
    refused only if they are far from the others.
    """
    if len(found) < 2:
        return
    cells = table.body[sorted(found)].head(20).to_numpy(object)
    scores = values.numbers(pd.Series(cells.ravel()))["value"].to_numpy().reshape(cells.shape)
    for side, column in ((0, min(found)), (-1, max(found))):
        header, own, rest = table.headers[column], scores[:, side], np.delete(scores, side, axis=1)
        if len(header) > 3 or header.lower() in ("en", "eng") or header in options.languages:
            continue
        is_whole = all(values.tidy(cell).isdigit() for cell in cells[:, side]) and own.max() > 1
        if not is_whole or (rest % 1 > 0).mean() < 0.75:
            continue
        is_first_of_many = side == 0 and len(found) > 2 and len(own) > 1
        if is_first_of_many or own.min() < np.nanmin(rest) / 4 or own.max() > 1.2 * np.nanmax(rest):
            raise InputError(
                f"{table.name}: the column {header!r} has only whole numbers, and may be a count. "
                f"Give --column ignore={header}, or --language {header}={header} for the language."
            )


def task_columns(table: RawTable) -> dict[int, Heading]:
    """The columns headed by a task and a language, as in `xnli_de`, if there are several."""
    names = [header.removesuffix("_stderr").replace(" ", "_") for header in table.headers]
    found, split = {}, split_task_names(names)
    for column, header in enumerate(table.headers):
        (task, language), is_stderr = split[names[column]], header.endswith("_stderr")
        if language and table.is_numeric(column) and not table.is_index(column):
            found[column] = Heading(language, is_stderr=is_stderr, task=task)
    return found if len({parts.language for parts in found.values()}) > 1 else {}


def read_wide(
    table: RawTable, roles: dict[str, list[int]], found: dict[int, Heading], options: Options
) -> RawTable:
    """The rows of a table with the language columns `found`."""
    roles = {role: kept for role, c in roles.items() if (kept := [i for i in c if i not in found])}
    _check_counts(table, found, options)
    roles, orientation = _orient(table, roles, found, options)
    check_unambiguous(table, roles, options.columns)
    runs, used = run_columns(table, roles)
    for role in roles.keys() & {"target", "metric"}:
        runs[role] = table.text(roles[role][0])
        used += roles[role]
    if "model" in runs:
        runs["model"] = _with_bases(runs["model"].astype(str))
    notes = list(table.notes)
    runs = without_summaries(runs, options.languages, notes)
    if len(runs) > 1 and not any(table.text(column).ne("").any() for column in used):
        raise InputError(
            f"{table.name}: its rows have no names. Add a model, pivot or seed column."
        )
    left = [c for c in range(len(table.headers)) if c not in found and c not in used]
    unknown = [column for column in left if column not in roles.get("ignore", [])]
    # A slip such as `jp` stays, so that it is refused with a suggestion and not left out.
    slips = [c for c in unknown if not role_of(table.headers[c]) and _is_slip(table, c)]
    found = found | {column: Heading(table.headers[column]) for column in slips}
    check_repeats(table, runs, roles, [c for c in unknown if c not in slips])

    rows = _melt(table, runs, found, "mix" if orientation == "targets" else "target")
    check_pivots(rows, roles)
    across = "pivots" if orientation == "targets" else "targets"
    how = f"Read {table.name} with {orientation} as rows and {across} as columns."
    if orientation != "models" and not options.rows:
        how += f" --rows {across} reads it the other way round."
    note(notes, "Left out columns that are not languages", map(table.label, left))
    return RawTable(rows, table.name, (how, *notes))


def _orient(
    table: RawTable, roles: dict[str, list[int]], found: dict[int, Heading], options: Options
) -> tuple[dict[str, list[int]], str]:
    """The roles, with one for the column of row labels, and what the rows are."""
    has_only_runs = roles.keys() == {"seed"} and "seed" not in options.columns
    if has_only_runs and table.is_text(roles["seed"][0]):
        roles = {"model": roles["seed"]}  # Runs with names, and nothing else to tell them apart.
    spoken_for = {c for role, columns in roles.items() if role != "target" for c in columns}
    free = [c for c in range(len(table.headers)) if c not in found and c not in spoken_for]
    texts = [c for c in free if table.is_text(c) and (c < min(found) or not spoken_for)]
    # Names may be numbers, such as sizes, in the first column.
    if len(table.body) > 1 and not spoken_for and 0 in free:
        texts += [0] * (
            not (table.is_index(0) or _is_slip(table, 0) or is_summary(table.headers[0]))
        )
    labels = next(iter(roles.get("pivot") or roles.get("target") or texts), None)
    if labels is None or "mix" in roles:
        return roles, "pivots" if "mix" in roles else "models"

    corner = set(words(re.split(r"[\\/]", table.headers[labels])[0]))
    stated = "pivot" in roles or "target" in roles
    # Beside a column of models, one of remarks may hold words that are codes: new, old, sft.
    possible = "model" not in roles or not corner or corner & (_PIVOT_WORDS | _TARGET_WORDS)
    orientation: str
    if options.rows:
        orientation = options.rows
    elif stated or (possible and table.holds_languages(labels, options.languages)):
        orientation = "targets" if corner & _TARGET_WORDS and "pivot" not in roles else "pivots"
    else:
        orientation = "models"
    roles = {role: columns for role, columns in roles.items() if role not in ("pivot", "target")}
    if orientation == "models" and "model" in roles:
        return roles, orientation
    return roles | {orientation.removesuffix("s"): [labels]}, orientation


def _with_bases(models: pd.Series) -> pd.Series:
    """The names, with a row such as `+ adapters` under two models named after the one above it."""
    added = models.str.match(r"\+|w/")
    full = models.mask(added).ffill().fillna("") + " " + models
    return models.mask(added & (full.groupby(models).transform("nunique") > 1), full)


def _melt(
    table: RawTable, runs: pd.DataFrame, found: dict[int, Heading], role: str
) -> pd.DataFrame:
    """A row for each run and language column, with the language as `role`."""
    scored = {column: parts for column, parts in found.items() if not parts.is_stderr}
    for parts, count in Counter(scored.values()).items():
        if count > 1:
            raise InputError(
                f"{table.name} has {count} columns for {parts.language!r}. Keep one, or put "
                "the metric in each header, as in 'en_acc' and 'en_f1'."
            )
    errors = {replace(parts, is_stderr=False): c for c, parts in found.items() if parts.is_stderr}
    cells = table.body.loc[runs.index].to_numpy(dtype=object)
    rows = runs.loc[runs.index.repeat(len(scored))].reset_index(drop=True)
    across = {role: [parts.language for parts in scored.values()]}
    across["column"] = [table.headers[column] for column in scored]
    for name in ("metric", "task"):
        if any(labels := [getattr(parts, name) for parts in scored.values()]):
            across["model" if name == "task" in runs and "model" not in runs else name] = labels
    if "task" in across and "task" in runs:
        raise InputError(f"{table.name} names tasks in both its header and a column. Keep one.")
    for name, labels in across.items():
        rows[name] = pd.Categorical(labels).take(np.tile(np.arange(len(scored)), len(runs)))
    rows["score"] = cells[:, list(scored)].ravel()
    if errors:
        padded = np.column_stack([cells, np.full(len(cells), None)])
        rows["stderr"] = padded[:, [errors.get(parts, -1) for parts in scored.values()]].ravel()
    return rows


def _is_slip(table: RawTable, column: int) -> bool:
    header = table.headers[column]
    return table.is_numeric(column) and not table.is_index(column) and resembles_language(header)
