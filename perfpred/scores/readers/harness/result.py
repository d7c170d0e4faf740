"""What one file says about one model on one of its tasks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

ACCURACY = re.compile(r"(acc|accuracy|exact_match|q?em|extractive_match)(?![a-z])")

TIMESTAMP = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.:-]*\d)$")
"""How both harnesses end the names of one run's files."""


class Score(NamedTuple):
    """One metric's value, with what the file states about it."""

    value: float
    stderr: float | None = None
    higher_is_better: bool | None = None
    scale: float | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """One model's scores on one task, by metric. What the file does not tell is empty or None."""

    path: Path
    model: str
    task: str  # as the harness names it, language included
    scores: dict[str, Score]
    language: str = ""
    selector: str = ""  # what runs the task, if that is more than its name
    subset: str = ""  # of the task's data set, which is often named after its language
    group: str = ""  # the outermost that holds the task
    is_group: bool = False
    variant: str = ""  # such as the number of shots
    examples: int | None = None
    chance: float | None = None
    commit: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    per_example: bool = False  # whether the scores were computed here
    notes: tuple[str, ...] = ()

    @property
    def started(self) -> str:
        """The time in the file's name."""
        return "".join(TIMESTAMP.findall(self.path.stem))
