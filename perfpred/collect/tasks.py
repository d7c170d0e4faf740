"""Labelled text classification tasks: SIB-200, or a folder per language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from perfpred.collect import sib200
from perfpred.collect.sentences import SUFFIXES, read_sentences
from perfpred.errors import InputError
from perfpred.languages import find_key, resolve


@dataclass(frozen=True)
class Task:
    """Labelled sentences by language and split.

    `splits` says which of `train`, `dev` and `test` each language has, under the task's own
    spelling. `read(language, split)` gives their `text` and `label`.
    """

    name: str
    splits: Mapping[str, tuple[str, ...]]
    read: Callable[[str, str], pd.DataFrame]
    credit: Mapping[str, str]

    def having(self, split: str) -> list[str]:
        """The languages that have this split."""
        return [language for language, splits in self.splits.items() if split in splits]

    def find(self, spelling: str, split: str) -> str:
        """The task's spelling of a language, which must have this split."""
        if spelling in self.splits:
            found = [spelling]
        else:
            key = find_key(spelling, self._keys.values())
            found = [language for language in self.splits if self._keys[language] == key]
        if len(found) > 1:
            raise InputError(f"{spelling!r} may be {' or '.join(found)} in {self.name}. Name one.")
        if not found or split not in self.splits[found[0]]:
            raise InputError(
                f"{self.name} has no {split} sentences in {spelling!r}. "
                f"It has them in: {', '.join(self.having(split)) or 'no language'}."
            )
        return found[0]

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {language: resolve(language).key for language in self.splits}


def open_task(source: str | Path) -> Task:
    """SIB-200 by name, or the task in a folder of `LANGUAGE/SPLIT.csv` files."""
    if source == sib200.NAME:
        credit = {
            "source": f"https://github.com/{sib200.REPOSITORY}/tree/{sib200.COMMIT}",
            "licence": sib200.LICENCE,
            "citation": sib200.CITATION,
        }
        splits = dict.fromkeys(sib200.languages(), sib200.SPLITS)
        return Task(sib200.NAME, splits, sib200.read_split, credit)
    return _folder_task(Path(source))


def _folder_task(folder: Path) -> Task:
    files: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.glob("[!.]*/*")):
        language, split = path.parent.name, path.stem.lower()
        if split not in sib200.SPLITS or path.suffix.lower() not in SUFFIXES:
            continue
        if (other := files.setdefault(language, {}).setdefault(split, path)) != path:
            raise InputError(f"{other} and {path} are both the {split} split. Keep one.")
    if not files:
        raise InputError(
            f"{folder} is no task. Give {sib200.NAME}, or a folder with files such as "
            f"en/train.csv, sw/dev.csv and sw/test.csv ({', '.join(SUFFIXES)})."
        )
    for language in files:
        try:
            resolve(language)
        except InputError as error:
            raise InputError(f"{folder / language} must be named as a language. {error}") from error
    return Task(
        folder.resolve().name,
        {language: tuple(paths) for language, paths in files.items()},
        lambda language, split: read_sentences(files[language][split]),
        {},
    )
