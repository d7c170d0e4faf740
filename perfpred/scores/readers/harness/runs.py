"""Decide which results count, and which of them are of the same model."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from perfpred.scores.readers.harness.result import Result
from perfpred.scores.rows import note


def sift(results: list[Result], notes: list[str]) -> list[Result]:
    """The results that count, each under its model's one name. Decisions are added to `notes`."""
    steps = (_name_unnamed, _merge_names, _drop_samples, _part_commits, _part_setups)
    for step in (_drop_groups, *steps, _drop_trials):
        results = step(results, notes)
    return results


def _drop_groups(results: list[Result], notes: list[str]) -> list[Result]:
    groups = (result.task for result in results if result.is_group)
    note(notes, "Averages left out, since their members are counted", groups)
    tasks = [result for result in results if not result.is_group]
    empty = (f"{result.task} in {result.path.name}" for result in tasks if not result.scores)
    note(notes, "Left out, for having no score", empty)
    return [result for result in tasks if result.scores]


def _name_unnamed(results: list[Result], notes: list[str]) -> list[Result]:
    """Call a model that has no name after its file, with enough folders to tell files apart."""
    paths = {result.path: result.path.absolute() for result in results if not result.model}
    if not paths:
        return results
    common = os.path.commonpath([path.parent for path in paths.values()])
    names = {
        given: path.relative_to(common).with_suffix("").as_posix() for given, path in paths.items()
    }
    note(notes, "Models named after their files", names.values())
    return [
        result if result.model else replace(result, model=names[result.path]) for result in results
    ]


def _merge_names(results: list[Result], notes: list[str]) -> list[Result]:
    """Give the names of one commit of a model the latest of them."""
    renamed: dict[str, str] = {}
    known = (result for result in results if result.weights)
    for same in _grouped(known, lambda r: (r.weights, r.model.partition("@")[2])):
        latest = max(same, key=lambda result: (result.started, result.model)).model
        renamed |= {result.model: latest for result in same if result.model != latest}
    notes += [f"{old} is {new} under another name." for old, new in sorted(renamed.items())]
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
    note(notes, "Accuracy computed from the examples in", computed)
    return kept


def _part_commits(results: list[Result], notes: list[str]) -> list[Result]:
    """Make checkpoints of the commits of one name, if they ran the same task."""
    known = (result for result in results if result.weights and "@" not in result.model)
    runs = _grouped(known, lambda result: (result.model, result.task))
    varied = {same[0].model for same in runs if len({result.weights for result in same}) > 1}
    note(notes, "Run at several commits, which are kept apart as checkpoints", varied)
    return [
        replace(r, model=f"{r.model}@{r.weights[:7]}") if r.weights and r.model in varied else r
        for r in results
    ]


def _part_setups(results: list[Result], notes: list[str]) -> list[Result]:
    """Make two models of one that ran the same task in two ways."""
    runs = _grouped(results, lambda result: (result.model, result.task, result.shots))
    varied = {same[0].model for same in runs if len({result.setup for result in same}) > 1}
    note(notes, "Run in several ways, which are kept apart as models", varied)
    return [_with_setup(r) if r.setup and r.model in varied else r for r in results]


def _with_setup(result: Result) -> Result:
    name, at, checkpoint = result.model.partition("@")
    return replace(result, model=f"{name} ({result.setup}){at}{checkpoint}")


def _drop_trials(results: list[Result], notes: list[str]) -> list[Result]:
    """Of reruns keep the longest, so that a trial with `--limit` does not blur the real run."""
    short: set[int] = set()
    for reruns in _grouped(results, lambda r: (r.model, r.task, r.language, r.shots)):
        sizes = [result.examples or float("inf") for result in reruns]
        short.update(id(r) for r, size in zip(reruns, sizes, strict=True) if size < max(sizes))
    dropped = (f"{r.task} of {r.model}" for r in results if id(r) in short)
    note(notes, "Left out, for a rerun on more examples", dropped)
    kept = [result for result in results if id(result) not in short]
    tasks = _grouped(kept, lambda result: (result.task, result.language))
    uneven = (same[0].task for same in tasks if len({r.examples for r in same} - {None}) > 1)
    note(notes, "Models were run on different numbers of examples of", uneven)
    return kept


def _grouped(results: Iterable[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())
