"""Group tasks by the scale of their scores, since only errors on one scale can be averaged."""

from collections import defaultdict
from dataclasses import dataclass

from perfpred.scores import ScoreTable


@dataclass(frozen=True)
class Unit:
    """Tasks on one scale. `size` is the width of its range, or the top score if it has no end."""

    tasks: tuple[str, ...]
    scale: float
    size: float

    @property
    def digits(self) -> int:
        """The decimals that a score is shown with."""
        return 1 if self.size >= 20 else 2 if self.size >= 3 else 3

    @property
    def suffix(self) -> str:
        """What follows an error in a sentence."""
        return " points" if self.scale == 100 else ""

    def score(self, value: float) -> str:
        """A score on the user's scale, as text."""
        return f"{value:,.{self.digits}f}"

    def error(self, value: float) -> str:
        """An error on the user's scale, as text; a small one has one more decimal."""
        return f"{value:,.{self.digits + (value < self.size / 100)}f}"


def units_of(table: ScoreTable) -> dict[str, Unit]:
    """Each task's unit. Metrics with no upper end share one only if they have the same name."""
    largest, alike = table.frame.groupby("task")["score"].max(), defaultdict(list)
    for task in largest.index:
        metric = table.metrics[task]
        alike[metric.scale, metric.offset, None if metric.bounded else metric.name].append(task)
    found: dict[str, Unit] = {}
    for (scale, _, name), tasks in alike.items():
        size = scale * (1 if name is None else float(largest[tasks].min()))
        found |= dict.fromkeys(tasks, Unit(tuple(tasks), scale, size))
    return found
