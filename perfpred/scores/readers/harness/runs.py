"""Decide which results count."""

from perfpred.scores.readers.harness.models import grouped, name_models
from perfpred.scores.readers.harness.result import Result
from perfpred.scores.rows import note


def counted_results(results: list[Result], notes: list[str]) -> list[Result]:
    """The results that count, each under its model's one name. Decisions are added to `notes`."""
    groups = {(result.path, result.task) for result in results if result.is_group}
    note(notes, "Averages left out, since their members are counted", {task for _, task in groups})
    tasks = [result for result in results if (result.path, result.task) not in groups]
    empty = (f"{result.task} in {result.path.name}" for result in tasks if not result.scores)
    note(notes, "Left out, for having no score", empty)
    scored = [result for result in tasks if result.scores]
    return _drop_trials(name_models(_drop_samples(scored, notes), notes), notes)


def _drop_samples(results: list[Result], notes: list[str]) -> list[Result]:
    """Count a run once where both its results and its samples are given."""
    if not any(result.per_example for result in results):
        return results
    whole = [result for result in results if not result.per_example]
    reported = {(run, r.task) for r in whole for run in (r.started, r.model) if run}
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


def _drop_trials(results: list[Result], notes: list[str]) -> list[Result]:
    """Of reruns keep the longest, so that a trial with `--limit` does not blur the real run."""
    short: set[int] = set()
    for reruns in grouped(results, lambda r: (r.model, r.task, r.language, r.variant)):
        sizes = [result.examples or float("inf") for result in reruns]
        short.update(id(r) for r, size in zip(reruns, sizes, strict=True) if size < max(sizes))
    dropped = (f"{r.task} of {r.model}" for r in results if id(r) in short)
    note(notes, "Left out, for a rerun on more examples", dropped)
    kept = [result for result in results if id(result) not in short]
    tasks = grouped(kept, lambda result: (result.task, result.language))
    uneven = (same[0].task for same in tasks if len({r.examples for r in same} - {None}) > 1)
    note(notes, "Models were run on different numbers of examples of", uneven)
    return kept
