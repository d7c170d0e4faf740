"""MTEB's results, which it saves as `ORG__MODEL/REVISION/TASK.json`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import is_language
from perfpred.scores.options import Options, as_list
from perfpred.scores.pairs import Pair, place_pairs
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import note

_SPLITS = ("test", "devtest", "dev", "validation", "train")
_REVISION = re.compile("[0-9a-f]{40}|no_revision_available|external")
_NO_TASK = re.compile(r"^(results|model_meta)|\d-\d\dT\d")  # the harnesses date their files
# MTEB's MASSIVE tasks give Mandarin the code of Central Mnong.
_ERRATA = {"cmo-Hans": "cmn-Hans", "cmo-Hant": "cmn-Hant"}

_Subset = tuple[str, tuple[str, ...]]  # its name and languages


@dataclass(frozen=True)
class TaskResult:
    """One file's scores on one split, none if it was not parsed. `metrics` are their names."""

    path: Path
    model: str
    revision: str
    task: str
    split: str = ""
    scores: tuple[tuple[_Subset, Any], ...] = ()
    metrics: tuple[str, ...] = ()


def is_results(document: Any) -> bool:
    """Whether parsed JSON is MTEB's result of one task."""
    return isinstance(document, dict) and (
        {"task_name", "scores"} <= document.keys() or "mteb_dataset_name" in document
    )


def unwanted(path: Path, options: Options) -> TaskResult | None:
    """A result without scores, if the path shows one of MTEB's that the options leave out."""
    models = {name.partition("@")[0].lower() for name in as_list(options.only_model)}
    tasks = {name.partition(":")[0].lower() for name in as_list(options.only_task)}
    if path.suffix != ".json" or _NO_TASK.search(path.stem):
        return None
    if not (models or tasks) or not (owner := _owner(path)):
        return None
    others = (models and owner[0].lower() not in models) or (
        tasks and path.stem.lower() not in tasks
    )
    return TaskResult(path, *owner, path.stem) if others else None


def read_results(document: dict[str, Any], path: Path, metric: str | None) -> TaskResult:
    """The main scores, or those of `metric` if it is there, on the best split of the file."""
    try:
        task, splits = str(document["task_name"]), document["scores"]
        split = min(filter(splits.get, splits), key=_preference)
        subsets = splits[split]
        key = metric if metric in subsets[0] else "main_score"
        scores = tuple(
            ((str(each["hf_subset"]), tuple(map(str, each["languages"]))), each[key])
            for each in subsets
        )
        named = [str(key)] if key == metric else [name for name in subsets[0] if name != key]
        metrics = tuple(
            n for n in named if all(str(each.get(n)) == str(each[key]) for each in subsets)
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} holds no scores as MTEB writes them since 1.11 ({error}). "
            "Load and save it with a later MTEB, or remove the file."
        ) from error
    owner = _owner(path) or (path.absolute().parent.name if path.stem == task else path.stem, "")
    return TaskResult(path, *owner, task, split, scores, metrics)


def combine(results: Sequence[TaskResult]) -> RawTable:
    """The rows of all files. A task's direction, split or subset follows a colon in its name."""
    notes: list[str] = []
    runs = Counter((m, task) for m, task, _ in {(r.model, r.task, r.revision) for r in results})
    varied = {model for (model, _), revisions in runs.items() if revisions > 1}
    tasks = defaultdict(list)
    for result in results:
        model = f"{result.model}@{result.revision[:12]}" if result.model in varied else result.model
        tasks[result.task].append(replace(result, model=model))
    rows, unplaced = [], []
    for task, files in tasks.items():
        places = _places({subset for file in files for subset, _ in file.scores})
        read = [file for file in files if file.scores]
        best = min((file.split for file in read), key=_preference, default="")
        names = set.intersection(*(set(file.metrics) for file in read)) if read else set()
        metric = next((n for file in read for n in file.metrics if n in names), "main_score")
        for file in files:
            origin = (file.model, metric, str(file.path))
            split = "" if file.split == best else file.split
            if not file.scores:  # only its names are needed, for saying what was left out
                rows.append((*origin, "", task, "", None))
            for subset, score in file.scores:
                if subset not in places:
                    unplaced.append(f"{subset[0]} of {task}")
                    continue
                part, target = places[subset]
                name = f"{task}:{part} {split}".replace(": ", ":").rstrip(": ")
                rows.append((*origin, f"subset {subset[0]}", name, target, score))
    note(notes, "MTEB's splits taken", (f"{r.split} of {r.task}" for r in results if r.scores))
    note(
        notes, "Left out, as neither one language nor a pair with the constant side", set(unplaced)
    )
    if not rows:
        raise InputError(" ".join(["MTEB's files hold no score of a language.", *notes]))
    frame = pd.DataFrame(
        rows, columns=["model", "metric", "file", "row", "task", "target", "score"]
    )
    # Only a correlation or a difference, such as p-MRR, is ever negative.
    signed = (
        pd.to_numeric(frame["score"], errors="coerce").groupby(frame["task"]).transform("min") < 0
    )
    frame = frame.assign(scale=1.0, higher_is_better=True, score_min=signed.map({True: -1}))
    return RawTable(frame, "results", tuple(notes))


def _owner(path: Path) -> tuple[str, str] | None:
    """The model and revision, if the file lies where MTEB puts it."""
    folder, experiment = path.absolute().parent, ""
    if folder.parent.name == "experiments":
        folder, experiment = folder.parent.parent, f" ({folder.name})"
    model = folder.parent.name
    if "__" in model or _REVISION.fullmatch(folder.name) or (folder / "model_meta.json").exists():
        return model.replace("__", "/") + experiment, folder.name
    return None


def _preference(split: str) -> tuple[int, str]:
    return (_SPLITS.index(split) if split in _SPLITS else len(_SPLITS)), split


def _places(subsets: set[_Subset]) -> dict[_Subset, tuple[str, str]]:
    """What each subset adds to the task's name, and its target.

    The languages of a task's only subset, `default`, are a mixture and no pair.
    """
    pairs: dict[_Subset, Pair] = {
        (name, languages): (_spelling(languages[0]), _spelling(languages[-1]))
        for name, languages in subsets
        if len(languages) == 1 or (len(languages) == 2 and name != "default")
        if all(map(is_language, languages))
    }
    placed, shared, places = place_pairs(pairs.values()), Counter(pairs.values()), {}
    for subset, pair in pairs.items():
        if pair in placed:
            direction, target = placed[pair]
            places[subset] = f"{direction} {subset[0] * (shared[pair] > 1)}".strip(), target
    return places


def _spelling(language: str) -> str:
    return _ERRATA.get(language, language).replace("-", "_")
