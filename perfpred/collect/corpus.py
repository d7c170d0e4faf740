"""The sentences of one collection, with every test sentence kept out of training."""

import logging
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from perfpred.collect.cache import digest
from perfpred.collect.tasks import Task
from perfpred.errors import InputError
from perfpred.progress import track

log = logging.getLogger(__name__)

Sample = dict[str, np.ndarray]
"""The rows of each pivot's train split that one run learns from."""

Trainer = Callable[[Sample, int], list[np.ndarray]]
"""Trains on a sample with a seed, and gives the predicted test labels of each target."""


class Corpus:
    """The pivots' train splits, the targets' test splits and, with `centre`, a split to centre on.

    `frames` and `usable` are keyed by language and split. `usable` lists the train and dev rows
    whose text is no test sentence of a pivot or target.
    """

    def __init__(self, task: Task, pivots: Sequence[str], targets: Sequence[str], *, centre: bool):
        self.pivots, self.targets = pivots, targets
        languages = list(dict.fromkeys([*pivots, *targets]))
        self.centres = {name: _centring_split(task, name) for name in languages if centre}
        seen = dict.fromkeys([*((pivot, "train") for pivot in pivots), *self.centres.items()])
        tests = [(name, "test") for name in languages if "test" in task.splits[name]]
        frames = {part: task.read(*part) for part in track([*seen, *tests], "Reading")}
        held_out = {text for part in tests for text in _plain(frames[part])}
        self.usable = {
            part: np.flatnonzero([text not in held_out for text in _plain(frames[part])])
            for part in seen
        }
        self.frames = {part: frames[part] for part in [*seen, *((t, "test") for t in targets)]}
        self._labels = {part: frame["label"].to_numpy(str) for part, frame in self.frames.items()}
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
        return np.concatenate([self._labels[p, "train"][rows] for p, rows in sample.items()])

    def accuracies(self, predictions: Sequence[np.ndarray]) -> np.ndarray:
        """The share of each target's test sentences that got the right label."""
        pairs = zip(self.targets, predictions, strict=True)
        return np.array([np.mean(self._labels[name, "test"] == given) for name, given in pairs])

    def _report_overlap(self) -> None:
        counts = []
        for (language, split), rows in self.usable.items():
            if not len(rows):
                raise InputError(
                    f"Every {split} sentence of {language} is also a test sentence. "
                    "Give splits that differ."
                )
            if lost := len(self.frames[language, split]) - len(rows):
                counts.append(f"{lost} from {language} {split}")
        if counts:
            log.warning("Left out sentences that are also test sentences: %s.", ", ".join(counts))

    def _check_labels(self) -> None:
        taught = {label for pivot in self.pivots for label in self._labels[pivot, "train"].tolist()}
        spellings: dict[str, str] = {}
        for label in sorted(taught):
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                raise InputError(
                    f"The train files have both the labels {other!r} and {label!r}. "
                    "Write them alike if they are one class, or rename one."
                )
        for target in self.targets:
            labels = set(self._labels[target, "test"].tolist())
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


def _plain(frame: pd.DataFrame) -> list[str]:
    return [" ".join(text.casefold().split()) for text in frame["text"]]
