"""Turn the results of many files into one row per score, and say what was decided."""

import re
from collections.abc import Mapping
from statistics import fmean

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.languages import UNDETERMINED
from perfpred.scores.metrics import is_named, known
from perfpred.scores.options import Options
from perfpred.scores.readers.harness import suites
from perfpred.scores.readers.harness.metrics import choose_metric, with_one_spelling
from perfpred.scores.readers.harness.models import grouped
from perfpred.scores.readers.harness.result import ACCURACY, Result
from perfpred.scores.readers.harness.runs import counted_results
from perfpred.scores.readers.harness.task_names import PROMPT, split_task_names
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import note


def combine(results: list[Result], options: Options) -> RawTable:
    """The raw rows of all files, by one metric for each task. Reruns and prompts are repeats."""
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    kept = with_one_spelling(counted_results(results, notes))
    if not kept:
        raise InputError(" ".join(["The files hold no score of a task.", *notes]))
    names = _name_tasks(kept, options.task_names, notes)
    offered = {name for result in kept for name in result.scores}
    if options.metric and not any(is_named(name, options.metric) for name in offered):
        raise unknown("metric", options.metric, offered)

    rows, taken, lacking, varied = {}, set(), [], []
    for family in grouped(kept, lambda result: names[result.task, result.language][0]):
        is_varied = len({result.variant for result in family} - {""}) > 1
        for same in grouped(family, lambda result: result.variant) if is_varied else [family]:
            task = names[same[0].task, same[0].language][0]
            metric = choose_metric([result.scores for result in same], options.metric)
            taken.add(metric)
            chances = [result.chance for result in same if result.chance]
            chance = fmean(chances) if chances else suites.usual_chance(task)
            if is_varied and same[0].variant:
                varied.append(task := f"{task} ({same[0].variant})")
            lacking += [f"{r.task} of {r.model}" for r in same if metric not in r.scores]
            for r in (r for r in same if metric in r.scores):
                rows[id(r)] = r.scores[metric]._asdict() | {
                    "file": str(r.path),
                    "row": f"task {r.task}",
                    "model": r.model,
                    "task": task,
                    "target": names[r.task, r.language][1],
                    "harness_task": r.selector or r.task,
                    "metric": metric,
                    "chance": chance if ACCURACY.match(metric) else None,
                }
    note(notes, "Run in several ways, which are kept apart as tasks", varied)
    note(notes, "Metrics taken", taken)
    note(notes, "Other metrics, which --metric selects", offered - taken)
    note(notes, "Left out, for lacking the metric that their task is read by", lacking)
    frame = pd.DataFrame([rows[id(r)] for r in kept if id(r) in rows])
    return RawTable(_with_ranges(frame.rename(columns={"value": "score"})), "results", tuple(notes))


def _with_ranges(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with what a harness's habits tell: accuracies are fractions, costs unbounded."""
    highest = rows["score"].groupby(rows["task"]).transform("max")
    is_fraction = (highest <= 1) & rows["metric"].str.match(ACCURACY) & rows["scale"].isna()
    is_open = rows["metric"].map(known).isna() & (
        (highest > 100) | rows["higher_is_better"].eq(False)
    )
    return rows.assign(scale=rows["scale"].mask(is_fraction, 1), bounded=is_open.map({True: False}))


def _name_tasks(
    results: list[Result], overrides: Mapping[str, str], notes: list[str]
) -> dict[tuple[str, str], tuple[str, str]]:
    """The task and target of each name and stated language. A member becomes `GROUP:MEMBER`."""
    tasks = dict.fromkeys((result.task, result.language) for result in results)
    subsets = {result.task: result.subset for result in results if result.subset}
    split = split_task_names({name for name, _ in tasks}, subsets)
    split_groups = split_task_names({result.group for result in results})
    groups = {split[r.task][0]: split_groups[r.group][0] for r in results if r.group}
    overridden = _overridden(list(split), overrides)
    names = {}
    for name, stated in tasks:
        task, language = split[name]
        if stated and language not in ("", stated):
            task = name
        if (group := groups.get(task)) and task.startswith(f"{group}_"):
            task = f"{group}:{task.removeprefix(f'{group}_')}"
        own_task, own_language = overridden.get(name, ("", ""))
        language = own_language or stated or language or suites.monolingual(task)[0] or UNDETERMINED
        names[name, stated] = (own_task or task, language)
    untold = {name for (name, _), (_, language) in names.items() if language == UNDETERMINED}
    note(notes, "Only ranked, as their language cannot be told (--task-name sets it)", untold)
    prompted = (task for (name, _), (task, _) in names.items() if PROMPT.search(name))
    note(notes, "Prompts are averaged as repeats in", prompted)
    return names


def _overridden(names: list[str], overrides: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """The task and language that the first matching `NAME: TASK:LANGUAGE` gives each name.

    A `*` in NAME matches any text, and on the right stands for the text that the first matched.
    """
    overridden = {}
    for pattern, replacement in reversed(list(overrides.items())):
        if ":" not in replacement:
            raise InputError(
                f"Write the override of {pattern!r} as TASK:LANGUAGE, TASK: or :LANGUAGE, "
                f"not {replacement!r}."
            )
        expression = re.compile(re.escape(pattern).replace(r"\*", "(.*)"))
        if not (matches := [found for name in names if (found := expression.fullmatch(name))]):
            raise unknown("task name", pattern, names)
        for found in matches:
            text = found[1] if found.groups() else "*"
            task, _, language = replacement.rpartition(":")
            overridden[found[0]] = task.replace("*", text), language.replace("*", text)
    return overridden
