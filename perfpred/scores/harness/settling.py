"""Turn the results of many files into one row per score, and say what was decided."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.scores.harness import task_names
from perfpred.scores.harness.metrics import choose_metric, describe_metric, is_wanted
from perfpred.scores.harness.result import Result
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
    kept = list(results)
    for step in (_drop_groups, _merge_names, _drop_samples, _part_setups, _drop_short_runs):
        kept = step(kept, notes)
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
        lacking += [f"{kept[i].task} in {kept[i].path}" for i in positions if i not in scores]
        chances = [kept[i].chance for i in scores]
        chance = fmean(filter(None, chances)) if any(chances) else None
        chance = chance or task_names.usual_chance(names[positions[0]][0])
        metrics[task] = describe_metric(name, list(scores.values()), chance)
        for i, score in scores.items():
            origin = f"{kept[i].path}, task {kept[i].task}"
            rows[i] = (kept[i].model, task, names[i][1], score.value, score.stderr, origin)
    taken = {each.name for each in metrics.values()}
    _note(notes, "Metrics taken", taken)
    _note(notes, "Other metrics, which --metric selects", offered - taken)
    _note(notes, "Left out, for lacking the metric that their task is read by", lacking)
    columns = ["model", "task", "target", "score", "stderr", "origin"]
    frame = pd.DataFrame([rows[i] for i in sorted(rows)], columns=columns)
    return Reading(frame.astype({"score": float, "stderr": float}), metrics, tuple(notes))


def _drop_groups(results: list[Result], notes: list[str]) -> list[Result]:
    groups = (result.task for result in results if result.is_group)
    _note(notes, "Averages left out, since their members are counted", groups)
    tasks = [result for result in results if not result.is_group]
    empty = (f"{result.task} in {result.path}" for result in tasks if not result.scores)
    _note(notes, "Left out, for having no score", empty)
    return [result for result in tasks if result.scores]


def _merge_names(results: list[Result], notes: list[str]) -> list[Result]:
    """Give the names of one commit of a model the latest of them."""
    renamed = {}
    known = (result for result in results if result.weights)
    for same in _grouped(known, lambda r: (r.weights, r.model.partition("@")[2])):
        latest = max(same, key=lambda result: (result.started, result.model)).model
        renamed |= {result.model: latest for result in same if result.model != latest}
    _note(notes, "One model under two names", (f"{a} is {b}" for a, b in renamed.items()))
    return [replace(r, model=renamed[r.model]) if r.model in renamed else r for r in results]


def _drop_samples(results: list[Result], notes: list[str]) -> list[Result]:
    """Count a run once where both its results and its samples are given."""
    reports = [result for result in results if not result.per_example]
    reported = {(run, r.task) for r in reports for run in (r.started, r.model) if run}
    kept = [
        r
        for r in results
        if not (r.per_example and {(r.started, r.task), (r.model, r.task)} & reported)
    ]
    if doubled := len(results) - len(kept):
        notes.append(f"Per-example files left out, since results files cover them: {doubled}.")
    computed = (result.path.name for result in kept if result.per_example)
    _note(notes, "Accuracy computed from the examples in", computed)
    return kept


def _part_setups(results: list[Result], notes: list[str]) -> list[Result]:
    """Make two models of one that ran the same task in two ways."""
    runs = _grouped(results, lambda result: (result.model, result.task, result.shots))
    varied = {same[0].model for same in runs if len({result.setup for result in same}) > 1}
    _note(notes, "Run in several ways, which are kept apart as models", varied)
    return [
        replace(r, model=f"{r.model} ({r.setup})") if r.setup and r.model in varied else r
        for r in results
    ]


def _drop_short_runs(results: list[Result], notes: list[str]) -> list[Result]:
    """Of reruns keep the longest, so that a trial with `--limit` does not blur the real run."""
    short: set[int] = set()
    for reruns in _grouped(results, lambda r: (r.model, r.task, r.language, r.shots)):
        sizes = [result.examples or float("inf") for result in reruns]
        short.update(id(r) for r, size in zip(reruns, sizes, strict=True) if size < max(sizes))
    dropped = (f"{r.task} in {r.path}" for r in results if id(r) in short)
    _note(notes, "Left out, for a rerun on more examples", dropped)
    kept = [result for result in results if id(result) not in short]
    tasks = _grouped(kept, lambda result: (result.task, result.language))
    uneven = (same[0].task for same in tasks if len({r.examples for r in same} - {None}) > 1)
    _note(notes, "Models were run on different numbers of examples of", uneven)
    return kept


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
    _note(notes, "Taken as English, for naming no language (--task-name sets one)", unnamed)
    prompted = (task for (name, _), (task, _) in names.items() if task_names.PROMPT.search(name))
    _note(notes, "Prompts are averaged as repeats in", prompted)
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
    shots = defaultdict(set)
    for result, task in zip(results, tasks, strict=True):
        shots[task] |= {result.shots} - {None}
    varied = {task for task in shots if len(shots[task]) > 1}
    _note(notes, "Run with several numbers of shots, which are kept apart as tasks", varied)
    positions = defaultdict(list)
    for i, (result, task) in enumerate(zip(results, tasks, strict=True)):
        is_parted = task in varied and result.shots is not None
        positions[f"{task} ({result.shots}-shot)" if is_parted else task].append(i)
    return positions


def _grouped(results: Iterable[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())


def _note(notes: list[str], lead: str, items: Iterable[str], *, most: int = 8) -> None:
    """Add a note that lists `items`, unless there are none."""
    if listed := sorted(set(items)):
        more = f" and {len(listed) - most} more" if len(listed) > most else ""
        notes.append(f"{lead}: {', '.join(listed[:most])}{more}.")
