"""Write a table in the long form, so that it reads back as the same table."""

import json
import math
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.files import write_csv
from perfpred.languages import NO_LANGUAGE, is_language, resolve
from perfpred.outputs import SCORES
from perfpred.scores.metrics import presumed
from perfpred.scores.options import Options
from perfpred.scores.readers.headers import is_summary
from perfpred.scores.readers.stored import was_cost
from perfpred.scores.scales import find_metrics
from perfpred.scores.table import Metric, ScoreTable


def write_scores(table: ScoreTable, path: str | Path) -> None:
    """Write the long form as CSV, in the user's spelling and on the user's scale."""
    with SCORES.write(path) as scratch:
        write_csv(scratch, long_form(table))


def long_form(table: ScoreTable, *, state_scales: bool = False) -> pd.DataFrame:
    """`table.to_frame()` less the columns that say nothing, plus those that reading needs.

    With `state_scales` it can be read beside scores on another scale.
    """
    frame = table.to_frame()
    facts = _facts(table, frame, state_scales)
    idle = {"model": "", "task": "", "mix": "", "repeats": 1}
    frame = frame.drop(columns=[c for c, value in idle.items() if frame[c].eq(value).all()])
    if frame["stderr"].isna().all():
        frame = frame.drop(columns="stderr")
    if table.kind == "pivots" and "" not in table.mixes:
        frame = frame.rename(columns={"mix": "pivot"})
    frame = frame.assign(**{column: table.frame["task"].map(facts[column]) for column in facts})
    if read_as := {label: key for key, label in table.labels.items() if not _tells(label, key)}:
        # Once is enough, and on every row it would dwarf the scores.
        frame["read_as"] = [json.dumps(read_as, ensure_ascii=False), *[""] * (len(frame) - 1)]
    return frame


def _facts(table: ScoreTable, frame: pd.DataFrame, state_scales: bool) -> pd.DataFrame:
    """The facts of each task's metric that a reader would not find unaided."""
    metrics = {task: table.metrics[task] for task in frame["task"].unique()}
    rows = frame.assign(metric=frame["task"].map({t: m.name for t, m in metrics.items()}))
    try:
        found = find_metrics(rows.assign(file="", percent=False), Options())[0]
        state_scales |= any(_ends(found[task]) != _ends(metrics[task]) for task in metrics)
    except InputError:
        state_scales = True
    stated = [_stated(task, metric, state_scales) for task, metric in metrics.items()]
    facts = pd.DataFrame(stated, list(metrics), dtype=object).dropna(axis=1, how="all")
    return facts.drop(columns="metric") if facts["metric"].eq("score").all() else facts


def _ends(metric: Metric) -> tuple[float, float, bool]:
    return metric.offset, metric.scale, metric.bounded


def _stated(task: str, metric: Metric, scaled: bool) -> dict[str, object]:
    """A metric's columns, with None in those that its name tells."""
    usual = presumed(metric.name)
    ranged = scaled and (metric.offset != 0 or usual.low != 0)
    highest = metric.to_user(1.0) if metric.bounded else math.inf
    turned = metric.higher_is_better != usual.higher_is_better
    # Version 0.1 had no `score_min`, so it keeps that version's conventions from being applied.
    is_plain = metric.higher_is_better and metric.bounded and usual.low == 0
    is_marked = ranged or not is_plain or was_cost(task, metric.name)
    return {
        "metric": metric.name,
        "score_scale": metric.scale if scaled and not (ranged and metric.bounded) else None,
        "score_min": metric.offset if is_marked else None,
        "score_max": highest if ranged else None,
        "higher_is_better": metric.higher_is_better if turned else None,
        "bounded": metric.bounded if metric.bounded != (usual.high < math.inf) else None,
        "chance": metric.chance,
    }


def _tells(label: str, key: str) -> bool:
    if key == NO_LANGUAGE:
        return True
    return is_language(label) and not is_summary(label) and resolve(label).key == key
