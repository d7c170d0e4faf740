"""The sentences of one collection, with every test sentence kept out of training."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from perfpred.collect.cache import digest
from perfpred.collect.sentences import sentence_names
from perfpred.collect.tasks import Task
from perfpred.errors import InputError
from perfpred.progress import track

log = logging.getLogger(__name__)

Part = tuple[str, str]
"""A language and a split."""

Sample = dict[str, np.ndarray]
"""The rows of each pivot's train split that one run learns from."""


@dataclass(frozen=True)
class Run:
    """One training. `key` is a hash of everything that the trained weights depend on."""

    sample: Sample
    seed: int
    key: str


class Corpus:
    """The pivots' train splits, the targets' test splits and, with `centre`, a split to centre on.

    `frames`, `labels` and `usable` are keyed by part. `usable` lists the train and dev rows that
    are no test sentence of a pivot or target, nor a known translation of one.
    """

    def __init__(self, task: Task, pivots: Sequence[str], targets: Sequence[str], *, centre: bool):
        self.kind, self.pivots, self.targets = task.kind, pivots, targets
        languages = list(dict.fromkeys([*pivots, *targets]))
        self.centres = {name: _centring_split(task, name) for name in languages if centre}
        seen = dict.fromkeys([*((pivot, "train") for pivot in pivots), *self.centres.items()])
        tests = [(name, "test") for name in languages if "test" in task.splits[name]]
        frames = {part: task.read(*part) for part in track([*seen, *tests], "Reading")}
        held_out = set().union(*(names for part in tests for names in sentence_names(frames[part])))
        self.usable = {
            part: np.flatnonzero(list(map(held_out.isdisjoint, sentence_names(frames[part]))))
            for part in seen
        }
        self.frames = {part: frames[part] for part in [*seen, *((t, "test") for t in targets)]}
        self.labels = {part: self.kind.labels(frame) for part, frame in self.frames.items()}
        self._report_overlap()
        self._check_labels()

    def size(self, pivot: str) -> int:
        """How many sentences a pivot has to train on."""
        return len(self.usable[pivot, "train"])

    def sample(self, mix: Mapping[str, int], seed: int) -> Sample:
        """Draw a mix. Each pivot has a draw of its own, or parallel text would only repeat."""
        sample = {}
        for pivot, amount in sorted(mix.items()):
            if amount > self.size(pivot):
                raise InputError(
                    f"A mix asks for {amount} sentences of {pivot}, which has {self.size(pivot)}."
                )
            rng = np.random.default_rng(int(digest(seed, mix, pivot), 16))
            sample[pivot] = np.sort(rng.permutation(self.usable[pivot, "train"])[:amount])
        return sample

    def train_labels(self, sample: Sample) -> np.ndarray:
        """The labels of a sample, pivot after pivot."""
        return np.concatenate([self.labels[p, "train"].take(rows) for p, rows in sample.items()])

    def score(self, target: str, predicted: np.ndarray) -> float:
        """The task's metric for labels given to a target's test sentences."""
        return self.kind.score(self.labels[target, "test"], predicted)

    def _report_overlap(self) -> None:
        counts = []
        for (language, split), rows in self.usable.items():
            if not len(rows):
                raise InputError(
                    f"Every {split} sentence of {language} is also a test sentence, or "
                    "translates one. Give splits that differ, the same way in every language."
                )
            if lost := len(self.frames[language, split]) - len(rows):
                counts.append(f"{lost} from {language} {split}")
        if counts:
            log.warning("Left out test sentences and their translations: %s.", ", ".join(counts))

    def _check_labels(self) -> None:
        taught = {label for p in self.pivots for label in self.labels[p, "train"].flat.tolist()}
        tested = {name: set(self.labels[name, "test"].flat.tolist()) for name in self.targets}
        spellings: dict[str, str] = {}
        for label in sorted(taught):
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                raise InputError(
                    f"The train files have both the labels {other!r} and {label!r}. "
                    "Write them alike if they are one class, or rename one."
                )
        self.kind.check(taught, tested)
        for target, labels in tested.items():
            untaught = ", ".join(map(repr, sorted(labels - taught)[:5]))
            if not labels & taught:
                raise InputError(
                    f"No pivot has any of the test labels of {target} ({untaught}). "
                    "Write the labels the same way in every language."
                )
            if untaught:
                log.warning("No pivot has these test labels of %s: %s.", target, untaught)


def _centring_split(task: Task, language: str) -> str:
    for split in ("dev", "train"):
        if split in task.splits[language]:
            return split
    raise InputError(
        f"{language} has only test sentences, which may not be used to centre its vectors. "
        "Add a dev file (it needs no labels), or turn centring off with --no-centre."
    )
