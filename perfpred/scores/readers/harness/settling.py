"""Turn the results of many files into one row per score, and say what was decided."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.scores.readers.harness import task_names
from perfpred.scores.readers.harness.metrics import choose_metric, describe_metric, is_wanted
from perfpred.scores.readers.harness.result import Result
from perfpred.scores.readers.harness.runs import sift
from perfpred.scores.rows import note
from perfpred.scores.table import Metric


@dataclass(frozen=True, eq=False)
class Reading:
    """Raw rows for a score table, each task's metric, and notes on how they came about.

    `rows` has `model`, `task`, `target` (as spelled), `score` and `stderr` (not yet divided by the
    metric's scale), and `origin` (the file and its name for the task). Reruns and prompts are
    repeated rows.
    """

    rows: pd.DataFrame
    metrics: dict[str, Metric]
    notes: tuple[str, ...]


def settle(
    results: Iterable[Result],
    *,
    metric: str | None = None,
    tasks: Mapping[str, str] | None = None,
) -> Reading:
    """Settle the results of all files together.

    `metric` is taken for each task that has it. `tasks` maps the harness's names, in which `*`
    matches anything, to `TASK:LANGUAGE`; an empty side is read from the name as usual.
    """
    notes: list[str] = []
    kept = sift(list(results), notes)
    if not kept:
        raise InputError(" ".join(["The files hold no score of a task.", *notes]))
    names = _name_tasks(kept, tasks or {}, notes)
    kept = [_without_language(r, language) for r, (_, language) in zip(kept, names, strict=True)]
    offered = {name for result in kept for name in result.scores}
    if metric and not any(is_wanted(name, metric) for name in offered):
        raise unknown("metric", metric, offered)

    rows, metrics, lacking = {}, {}, []
    for task, positions in _part_shots(kept, [task for task, _ in names], notes).items():
        name = choose_metric([kept[i].scores for i in positions], metric)
        scores = {i: kept[i].scores[name] for i in positions if name in kept[i].scores}
        lacking += [f"{kept[i].task} of {kept[i].model}" for i in positions if i not in scores]
        chances = [kept[i].chance for i in scores]
        chance = fmean(filter(None, chances)) if any(chances) else None
        chance = chance or task_names.usual_chance(names[positions[0]][0])
        metrics[task] = describe_metric(name, list(scores.values()), chance)
        for i, score in scores.items():
            origin = f"{kept[i].path}, task {kept[i].task}"
            rows[i] = (kept[i].model, task, names[i][1], score.value, score.stderr, origin)
    taken = {each.name for each in metrics.values()}
    note(notes, "Metrics taken", taken)
    note(notes, "Other metrics, which --metric selects", offered - taken)
    note(notes, "Left out, for lacking the metric that their task is read by", lacking)
    columns = ["model", "task", "target", "score", "stderr", "origin"]
    frame = pd.DataFrame([rows[i] for i in sorted(rows)], columns=columns)
    return Reading(frame.astype({"score": float, "stderr": float}), metrics, tuple(notes))


def _name_tasks(
    results: list[Result], overrides: Mapping[str, str], notes: list[str]
) -> list[tuple[str, str]]:
    """Each result's task and language. A group's member becomes `GROUP:MEMBER`."""
    split = task_names.split_task_name
    groups = {split(r.task)[0]: split(r.group)[0] for r in results if r.group}
    names, unnamed = {}, []
    for name, stated in dict.fromkeys((result.task, result.language) for result in results):
        task, language = split(name)
        if stated and language not in ("", stated):
            task = name
        if (group := groups.get(task)) and task.startswith(f"{group}_"):
            task = f"{group}:{task.removeprefix(f'{group}_')}"
        own_task, own_language = task_names.override(name, overrides)
        language = own_language or stated or language
        if not language:
            unnamed.append(name)
        names[name, stated] = (own_task or task, language)
    for pattern in overrides:
        if not any(any(task_names.override(n, {pattern: overrides[pattern]})) for n, _ in names):
            raise unknown("task name", pattern, {name for name, _ in names})
    note(notes, "Taken as English, for naming no language (--task-name sets one)", unnamed)
    prompted = (task for (name, _), (task, _) in names.items() if task_names.PROMPT.search(name))
    note(notes, "Prompts are averaged as repeats in", prompted)
    spellings = (language for _, language in names.values() if language)
    english = next(filter(task_names.is_english, spellings), "en")
    found = (names[result.task, result.language] for result in results)
    return [(task, language or english) for task, language in found]


def _without_language(result: Result, language: str) -> Result:
    """The result with lighteval's `f1_ara` as `f1`, so that a task has one metric."""
    part = f"_{language}_"
    if not any(part in f"{name}_" for name in result.scores):
        return result
    scores = {f"{name}_".replace(part, "_")[:-1]: score for name, score in result.scores.items()}
    return replace(result, scores=scores)


def _part_shots(
    results: Sequence[Result], tasks: Sequence[str], notes: list[str]
) -> dict[str, list[int]]:
    """The positions of each task's results. Each number of shots makes a task of its own."""
    shots: dict[str, set[int | None]] = defaultdict(set)
    for result, task in zip(results, tasks, strict=True):
        shots[task] |= {result.shots} - {None}
    varied = {task for task in shots if len(shots[task]) > 1}
    note(notes, "Run with several numbers of shots, which are kept apart as tasks", varied)
    positions = defaultdict(list)
    for i, (result, task) in enumerate(zip(results, tasks, strict=True)):
        is_parted = task in varied and result.shots is not None
        positions[f"{task} ({result.shots}-shot)" if is_parted else task].append(i)
    return positions
