"""Put what several files hold into one set of raw rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.beside import fit_together, named
from perfpred.scores.metrics import words
from perfpred.scores.options import Options
from perfpred.scores.readers import harness, mteb
from perfpred.scores.readers.layouts import Found
from perfpred.scores.readers.raw import RawTable

_NUMBERING = re.compile(
    r"(?:part|shard|chunk|split|file|sheet|run|results?|scores?|[-_]|^)\d+$", re.I
)


def merge(found: Sequence[Found], options: Options) -> RawTable:
    """All rows together. The profile is kept if every table has the same one."""
    parts = [each for each in found if isinstance(each, RawTable)]
    if embedded := [each for each in found if isinstance(each, mteb.TaskResult)]:
        parts.append(mteb.combine(embedded))
    if results := [result for each in found if isinstance(each, list) for result in each]:
        parts.append(harness.combine(results, options))
    elif options.task_names:
        raise InputError("--task-name is for a harness's files. For a table, use --language.")
    if len(parts) == 1:
        return parts[0]
    parts = _told_apart(fit_together(parts, options))
    profiles = {part.profile for part in parts}
    return RawTable(
        pd.concat([part.frame for part in parts], ignore_index=True),
        "scores",
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        {spelling: key for part in parts for spelling, key in part.meanings.items()},
        profiles.pop() if len(profiles) == 1 else None,
    )


def _told_apart(parts: list[RawTable]) -> list[RawTable]:
    """Each table with its own name as the task or model that it leaves unnamed.

    Otherwise `xnli.csv` and `xcopa.csv` would be averaged as repeats of each other.
    """
    names = [Path(part.name).name for part in parts]
    if len(set(names)) < len({part.name for part in parts}):
        names = [part.name for part in parts]
    given = [{c for c in ("model", "task", "mix") if named(part, c)} for part in parts]
    named_somewhere = set().union(*given) - {"mix"}
    shared, told = _shared_names(parts, names, given), []
    for number, (part, own, has) in enumerate(zip(parts, names, given, strict=True)):
        name = shared.get(number, own)
        blank = sorted({"task" if has - {"task"} else "model", *named_somewhere} - has)
        notes = [f"Took {name!r} as the {' and '.join(blank)} of its table."] if blank else []
        frame = part.frame.assign(**dict.fromkeys(blank, name))
        told.append(replace(part, frame=frame, notes=(*part.notes, *notes)))
    return told


def overlap(parts: Sequence[RawTable]) -> bool:
    """Whether two of these tables have a score for the same model, mix and target."""
    columns = ["model", "checkpoint", "mix", "target"]
    cells = (part.frame.reindex(columns=columns).astype(object).drop_duplicates() for part in parts)
    return bool(pd.concat(cells).duplicated().any())


def _shared_names(parts: list[RawTable], names: list[str], given: list[set[str]]) -> dict[int, str]:
    """One task for the pieces of a table, by their positions.

    Pieces share no cell. Either their names differ only in a number or in what each is about, as
    `xnli_mbert` and `xnli_xlmr` do, or each fills gaps that another leaves.
    """
    pieces: dict[str, list[int]] = {}
    labels = {}
    for number, (part, name, has) in enumerate(zip(parts, names, given, strict=True)):
        if has and "task" not in has:
            labels[number] = [
                set(map(str, part.frame[c].unique())) for c in sorted({*has, "target"})
            ]
            own = [set.intersection(*({*words(label)} for label in c)) for c in labels[number] if c]
            rest = [w for w in words(_NUMBERING.sub("", name)) if not any(w in o for o in own)]
            pieces.setdefault("_".join(rest) or "scores", []).append(number)
    if len(pieces) > 1 and _interlock(list(labels.values())):
        pieces = pieces if overlap([parts[n] for n in labels]) else {"scores": list(labels)}
    return {
        number: task
        for task, numbers in pieces.items()
        if len({names[n] for n in numbers}) > 1 and not overlap([parts[n] for n in numbers])
        for number in numbers
    }


def _interlock(tables: list[list[set[str]]]) -> bool:
    """Whether each table shares both a model, or mix, and a target with some other one."""
    return all(
        any(
            other is not one and all(map(set.intersection, one, other, strict=True))
            for other in tables
        )
        for one in tables
    )
