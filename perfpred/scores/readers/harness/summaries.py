"""Tables with a row per task, as lm-evaluation-harness and OpenCompass print them."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.scores import values
from perfpred.scores.metrics import is_unnamed, metric_in
from perfpred.scores.options import Options
from perfpred.scores.readers.harness.lm_eval import parse_arguments
from perfpred.scores.readers.harness.models import identify
from perfpred.scores.readers.harness.result import Result, Score
from perfpred.scores.readers.harness.task_names import is_common, split_task_names
from perfpred.scores.readers.long import read_long
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.readers.runs import with_checkpoints
from perfpred.scores.rows import refuse

_OWN = ("groups", "version", "filter", "mode", "split")
_ARROWS = {"\u2191": True, "\u2193": False}


def read_summary(table: RawTable, roles: dict[str, list[int]], options: Options) -> list[Result]:
    """The results in a table whose languages are only in its tasks' names; else none."""
    own = {h.lower(): [column] for column, h in enumerate(table.headers) if h.lower() in _OWN}
    column = roles.get("task") or own.get("groups", [])
    if len(column) != 1 or {"target", "pivot", "mix"} & roles.keys():
        return []
    named = own | roles | {"task": column}
    text = pd.DataFrame({name: table.text(c[0]).astype(str) for name, c in named.items() if c})
    if not {"version", "metric"} <= named.keys() and not _only_names_tell(table, text, options):
        return []
    tasks = _tasks(text).to_dict("index")
    arrows = table.body.stack().map(_ARROWS).dropna().droplevel(1).to_dict()

    # With the tasks in the place of targets, the table is in the long form.
    frame = table.frame.copy()
    frame.isetitem(column[0], [task["task"] for task in tasks.values()])
    repeats = [c for name in (*_OWN, "shots", "seed") for c in named.get(name, [])]
    roles = roles | {"target": column, "seed": repeats, "task": [], "shots": []}
    if "metric" in roles and not {"model", "score"} & roles.keys():
        options = replace(options, rows="targets")  # so that even a lone column is a model's
    long = read_long(replace(table, frame=frame), {r: c for r, c in roles.items() if c}, options)
    absent = {name: "" for name in ("model", "metric", "stderr") if name not in long.frame}
    rows = with_checkpoints(long.frame.assign(**absent))
    rows = rows.assign(
        **values.numbers(rows["score"]), stderr=values.numbers(rows["stderr"])["value"]
    )
    refuse(rows, rows["unreadable"], lambda row: f"{row['score']!r:.40} is not a number.")

    # Above its table the harness prints its arguments, as in `hf (pretrained=NAME), gen_kwargs`.
    printed = "".join(re.findall(r"\(([^()]*)\), gen_kwargs", table.title)[-1:])
    model, settings = identify(parse_arguments(re.sub("[{}']", "", printed.replace("': ", "="))))
    path, _, title = table.name.removesuffix("]").partition(" [")
    notes = (f"Read {table.name} as a row per task of a harness.", *long.notes[1:])
    common = Result(Path(path), model or title, "", {}, settings=settings, notes=notes)
    unnamed = options.metric or metric_in(f"{table.title} {Path(table.name).name}") or "score"
    results: dict[tuple[Any, ...], Result] = {}
    reruns: Counter[tuple[Any, ...]] = Counter()
    for row in rows.itertuples():
        about: dict[str, Any] = tasks[row.row] | {"model": row.model or common.model}
        metric = (unnamed if is_unnamed(row.metric) else row.metric) + about.pop("filter")
        run = tuple(about.values())
        reruns[run, metric] += 1
        result = results.setdefault((run, reruns[run, metric]), replace(common, scores={}, **about))
        if pd.notna(row.value):
            scale = 100 if row.percent else None
            result.scores[metric] = Score(row.value, row.stderr, arrows.get(row.row), scale)
    return list(results.values())


def _tasks(text: pd.DataFrame) -> pd.DataFrame:
    """Each row's task, its group, whether it is a group itself, its variant and its filter."""
    cells = text.reindex(
        columns=["task", "shots", "metric", "filter", "mode", "split"], fill_value=""
    )
    written = cells["task"].replace("", None).ffill().fillna("")
    # The members of a group follow it behind a dash, and may go by short aliases.
    is_member, names = written.str.startswith("-"), written.str.lstrip("- ")
    groups = names.mask(is_member).ffill().fillna("").where(is_member, "")
    is_alias = is_member & (names.str.split("_").str[0] != groups.str.split("_").str[0])
    names = names.mask(is_alias, groups + "_" + names)
    shots = cells["shots"].replace("", None).groupby(names).ffill().fillna("")
    is_group = names.isin(groups) | cells["metric"].str.endswith("_average") | ("groups" in text)
    variants = shots.str.replace(r"(\d)$", r"\1-shot", regex=True).str.cat(
        cells[["mode", "split"]], " "
    )
    return pd.DataFrame({"task": names, "group": groups}).assign(
        is_group=is_group | (is_member & (shots == "") & ("shots" in text)),
        variant=variants.str.split().str.join(" "),
        filter=("," + cells["filter"]).replace([",", ",none"], ""),
    )


def _only_names_tell(table: RawTable, text: pd.DataFrame, options: Options) -> bool:
    """Whether most tasks' names tell a language, and neither the headers nor a column do."""
    for column, header in enumerate(table.headers):
        cells = table.text(column).unique()[:200] if table.is_text(column) else [header] * 2
        languages = sum(is_common(cell) or cell in options.languages for cell in cells)
        if languages > 1 and not table.is_index(column):
            return False
    told = [
        bool(language) for _, language in split_task_names(text["task"].unique().tolist()).values()
    ]
    return sum(told) > len(told) / 2 or bool(options.task_names)
