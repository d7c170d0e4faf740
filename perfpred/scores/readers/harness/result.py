"""What one file says about one model on one of its tasks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

TIMESTAMP = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.:-]*\d)$")
"""How both harnesses end the names of one run's files."""

_STEP = re.compile(r"(?i)(.+?)/((?:checkpoint|ckpt|(?:global_)?step|iter)[-_]?\d+|\d{3,})(?:/hf)?")


class Score(NamedTuple):
    """One metric's value, as the file has it."""

    value: float
    stderr: float | None = None
    higher_is_better: bool = True


@dataclass(frozen=True, slots=True)
class Result:
    """One model's scores on one task, before other files are taken into account.

    `task` is the harness's name, language included. `scores` is keyed by metric. `group` is the
    outermost group that holds the task, and `is_group` marks a group's own average. `weights`
    identifies the model whatever it is called, `setup` says how it was run, and `started` orders
    runs in time. `per_example` marks scores that were computed here. What the file does not tell
    is empty or None.
    """

    path: Path
    model: str
    task: str
    scores: Mapping[str, Score]
    language: str = ""
    group: str = ""
    is_group: bool = False
    shots: int | None = None
    examples: int | None = None
    chance: float | None = None
    weights: str = ""
    setup: str = ""
    started: str = ""
    per_example: bool = False


def timestamp(path: Path) -> str:
    """The time in a harness's file name, or nothing."""
    found = TIMESTAMP.search(path.stem)
    return found[1] if found else ""


def model_name(name: str, revision: object = None) -> str:
    """`NAME@CHECKPOINT` for a revision or a trainer's checkpoint folder, else the name."""
    name = name.rstrip("/")
    if revision not in (None, "", "main"):
        return f"{name}@{revision}"
    folder = _STEP.fullmatch(name)
    return f"{folder[1]}@{folder[2]}" if folder else name
