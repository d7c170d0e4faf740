"""The long form that perfpred 0.1 wrote, which omits whatever that version found unaided.

It bears no mark, so it is known by its shape. A sorted data frame can have that shape too.
"""

import re
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import is_language, resolve
from perfpred.scores.metrics import presumed, stated_direction, words
from perfpred.scores.options import Options
from perfpred.scores.readers.headers import FEW
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import note

_HEADER = re.compile(
    "(?:model,)?(?:task,)?(?:mix,|pivot,)?target,score(,repeats)?(?:,stderr)?"
    "(,metric)?(,score_scale)?(,higher_is_better)?(,bounded)?(,chance)?(,read_as)?"
)
_RATES = {"ter", "wer", "cer", "error"}
_COSTS = {*_RATES, "perplexity", "ppl", "loss", "nll", "bpb", "bpc", "bits"}
_COSTS |= {"mae", "mse", "rmse", "metricx", "brier"}


def was_cost(task: str, metric: str) -> bool:
    """Whether version 0.1 took a task's scores to be unbounded, and better when lower."""
    name = task if metric == "score" else metric
    return not _COSTS.isdisjoint(words(name)) or stated_direction(name) is False


def as_stored(written: RawTable, read: RawTable, options: Options) -> RawTable:
    """The rows that were `read`, with the range and direction that version 0.1 left unsaid.

    Where that version misread a name, as it did `EER`, the direction is mended, with a note.
    """
    header = _HEADER.fullmatch(",".join(written.headers))
    runs = (
        _sorted_runs(written, read)
        if header and not (written.notes or written.title or written.headings)
        else []
    )
    if not (header and runs) or (options.metric and "metric" not in read.frame):
        return read
    # Others seldom add these columns to sorted rows, or sort `es` after `fr`, as `spa` and `fra`.
    is_sure = any(header.groups()) and max(map(len, runs)) > 2
    is_sure |= any(len(run) >= FEW and run != sorted(run) for run in runs)
    rows, notes = read.frame, list(read.notes)
    tasks = rows.assign(task=rows.get("task", ""), metric=rows.get("metric", "score"))
    tasks = tasks.assign(score=tasks["score"].astype(float)).groupby("task")
    facts, turned = {}, []
    for first in tasks.first().assign(score=tasks["score"].max()).itertuples():
        task, metric, cost = first.Index, first.metric, was_cost(first.Index, first.metric)
        bounded = getattr(first, "bounded", not cost)
        is_rate = not _RATES.isdisjoint(words(f"{task} {metric}"))
        percent = first.score > 1 + 1e-9 if bounded else is_rate and first.score > 3
        facts[task] = {"stored_scale": 100 if percent else 1}
        if options.range is None and options.bounded is None:
            facts[task] |= {"bounded": bounded, "score_min": 0}
        if options.higher_is_better is None and "higher_is_better" not in rows:
            facts[task]["higher_is_better"] = higher = _direction(task, metric)
            turned += [task if metric == "score" else metric] * (higher == cost)
            if metric == "score" and not (higher or is_sure):
                raise InputError(
                    f"{written.name} names no metric. If perfpred 0.1 wrote it, lower is better "
                    f"for {task}. Name the metric with --metric, or give --higher-is-better."
                )
    note(notes, "perfpred 0.1 mistook which way is better, and ranked the other way for", turned)
    if is_sure:
        notes.append(f"Took {written.name} as a long form that perfpred wrote.")
        unsaid = pd.DataFrame.from_dict(facts, "index").reindex(tasks.obj["task"])
        rows = rows.join(unsaid.set_index(rows.index)[unsaid.columns.difference(rows.columns)])
    return replace(read, frame=rows, notes=tuple(notes))


def _direction(task: str, metric: str) -> bool:
    """Whether higher is better: as version 0.1 had it, unless the name is known otherwise."""
    if metric == "score":
        return not was_cost(task, metric) or presumed(task).higher_is_better is not False
    higher = presumed(metric).higher_is_better
    return not was_cost(task, metric) if higher is None else higher


def _sorted_runs(written: RawTable, read: RawTable) -> list[list[str]]:
    """The targets of each run, if the first rows are sorted and spelled as perfpred has them."""
    top = read.frame.head(2000).reindex(columns=["model", "task", "mix", "target"], fill_value="")
    meant = {target: read.meanings.get(target, target) for target in top["target"].unique()}
    floats = written.frame["score"].astype(str).str.fullmatch(r"\d+\.(0|\d*[1-9])|[\d.]+e[-+]\d+")
    if not (floats.all() and all(map(is_language, meant.values()))):
        return []
    runs = top.astype(str).groupby(["model", "task", "mix"], sort=False)["target"].agg(list)
    codes = ([resolve(meant[target]).code for target in run] for run in runs)
    in_order = all(one[:2] <= other[:2] for one, other in pairwise(runs.index))
    is_whole = top["target"].tolist() == [target for run in runs for target in run]
    return runs.tolist() if in_order and is_whole and all(c == sorted(c) for c in codes) else []
