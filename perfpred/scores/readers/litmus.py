"""The JSON of LITMUS and SumEval: a list of runs, each with its mix and its scores."""

from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.options import Options
from perfpred.scores.readers.long import without_summaries
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import note

_MIX, _SCORES = "train_config", "eval_results"


def is_litmus(value: Any) -> bool:
    """Whether a JSON value is one of LITMUS's runs or a list of them."""
    runs = value if isinstance(value, list) else [value]
    return any(isinstance(run, dict) and (_MIX in run or _SCORES in run) for run in runs)


def read_litmus(value: Any, name: str, options: Options) -> RawTable:
    """The rows of runs such as `{"train_config": {"en": 100}, "eval_results": {"sw": 0.7}}`."""
    runs = value if isinstance(value, list) else [value]
    records, extras = [], []
    for number, run in enumerate(runs, 1):
        if not (isinstance(run, dict) and all(type(run.get(k)) is dict for k in (_MIX, _SCORES))):
            raise InputError(f"{name}, run {number}: it needs the objects {_MIX} and {_SCORES}.")
        mix = ",".join(f"{pivot}:{size}" for pivot, size in run[_MIX].items() if size)
        start = (f"run {number}", str(run.get("model") or ""), str(run.get("task") or ""), mix)
        records += [(*start, target, str(score)) for target, score in run[_SCORES].items()]
        extras += [key for key in run if key not in (_MIX, _SCORES, "model", "task")]
    rows = pd.DataFrame(records, columns=["row", "model", "task", "mix", "target", "score"])
    rows = rows.assign(file=name, column=rows["target"])
    notes = [f"Read {name} as LITMUS JSON."]
    note(notes, "Left out keys that are not scores", extras)
    rows = without_summaries(rows, options.languages, notes)
    return RawTable(rows, name, tuple(notes))
