"""Write a table in the long form, so that it reads back as the same table."""

import json
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.files import write_csv
from perfpred.languages import is_language, resolve
from perfpred.outputs import SCORES
from perfpred.scores.metrics import describe, find_scales
from perfpred.scores.options import Options
from perfpred.scores.readers.headers import is_summary
from perfpred.scores.table import ScoreTable


def write_scores(table: ScoreTable, path: str | Path) -> None:
    """Write the long form as CSV, in the user's spelling and on the user's scale."""
    with SCORES.write(path) as scratch:
        write_csv(scratch, long_form(table))


def long_form(table: ScoreTable) -> pd.DataFrame:
    """`table.to_frame()` less the columns that say nothing, plus those that reading needs."""
    frame = table.to_frame()
    scales_tell = _scales_tell(table, frame)
    idle = {"model": "", "task": "", "mix": "", "repeats": 1}
    frame = frame.drop(columns=[c for c, value in idle.items() if frame[c].eq(value).all()])
    if frame["stderr"].isna().all():
        frame = frame.drop(columns="stderr")
    if table.kind == "pivots" and "" not in table.mixes:
        frame = frame.rename(columns={"mix": "pivot"})
    for column, by_task in _facts(table, scales_tell).items():
        frame[column] = table.frame["task"].map(by_task)
    if read_as := {label: key for key, label in table.labels.items() if not _tells(label, key)}:
        # Once is enough, and on every row it would dwarf the scores.
        frame["read_as"] = [json.dumps(read_as, ensure_ascii=False), *[""] * (len(frame) - 1)]
    return frame


def _facts(table: ScoreTable, scales_tell: bool) -> dict[str, dict[str, object]]:
    """Each fact of the metrics, by task, unless a reader would find it unaided."""
    metrics = {task: asdict(metric) for task, metric in table.metrics.items()}
    needed = set()
    for task, metric in table.metrics.items():
        usual = describe(pd.DataFrame({"task": [task], "metric": metric.name}), Options())
        needed |= {fact for fact, value in asdict(usual).items() if value != metrics[task][fact]}
        needed |= {"name"} if metric.name != "score" else set()
    needed = needed - {"scale"} if scales_tell else needed | {"scale"}
    return {
        {"name": "metric", "scale": "score_scale"}.get(fact, fact): {
            task: metrics[task][fact] for task in metrics
        }
        for fact in ("name", "scale", "higher_is_better", "bounded", "chance")
        if fact in needed
    }


def _scales_tell(table: ScoreTable, frame: pd.DataFrame) -> bool:
    """Whether a reader would find each task's scale from the scores alone."""
    try:
        found = find_scales(frame.assign(file="", percent=False), table.metrics, Options())
    except InputError:
        return False
    return found.eq(frame["task"].map({t: m.scale for t, m in table.metrics.items()})).all()


def _tells(label: str, key: str) -> bool:
    return is_language(label) and not is_summary(label) and resolve(label).key == key
