"""A task's labelled sentences: a public set by name, or a folder per language."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from perfpred.collect import conll, sentences, sib200, tagged
from perfpred.collect.kinds import Classification, Entities, Kind, PartsOfSpeech
from perfpred.collect.kinds.entities import marks_spans
from perfpred.errors import InputError
from perfpred.languages import find_key, resolve

log = logging.getLogger(__name__)

NAMES = (sib200.NAME, *tagged.SOURCES)
_SPLIT = re.compile(r"(?:.*[-_.])?(train|dev|test)")
"""The name of a tagged file less its suffix, such as `train` or `en_ewt-ud-train`."""

Files = dict[str, dict[str, Path]]


@dataclass(frozen=True)
class Task:
    """Labelled sentences by language and split.

    `splits` says which of `train`, `dev` and `test` each language has, under the task's own
    spelling. `read(language, split)` gives their `text` and `label`.
    """

    name: str
    kind: Kind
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
    """One of `NAMES`, or the task in a folder of files such as `LANGUAGE/SPLIT.csv`."""
    if source == sib200.NAME:
        credit = {
            "source": f"https://github.com/{sib200.REPOSITORY}/tree/{sib200.COMMIT}",
            "licence": sib200.LICENCE,
            "citation": sib200.CITATION,
        }
        splits = dict.fromkeys(sib200.languages(), sib200.SPLITS)
        return Task(sib200.NAME, Classification(), splits, sib200.read_split, credit)
    folder = Path(source)
    # Folders of these names are common, and a user who has one means it.
    if (public := tagged.SOURCES.get(str(source))) and not (_tables(folder) or _tagged(folder)):
        both = dict.fromkeys(public.files.index.unique("language"), tagged.SPLITS)
        return Task(public.name, public.kind, both, public.read, public.credit)
    return _folder_task(folder)


def _folder_task(folder: Path) -> Task:
    tables, columns = _tables(folder), _tagged(folder)
    files: Files = {}
    for path, split in tables or columns:
        if (other := files.setdefault(path.parent.name, {}).setdefault(split, path)) != path:
            raise InputError(f"{other} and {path} are both the {split} split. Keep one.")
    if not files:
        raise InputError(
            f"{folder} is no task. Give {', '.join(NAMES)}, or a folder with files such as "
            f"en/train.csv, sw/dev.csv and sw/test.csv: {', '.join(sentences.SUFFIXES)} for "
            f"classification, or {', '.join(conll.SUFFIXES)} for tagging."
        )
    for language in files:
        try:
            resolve(language)
        except InputError as error:
            raise InputError(f"{folder / language} must be named as a language. {error}") from error
    for path, split in columns:
        if split not in files.get(path.parent.name, {}):
            log.warning("Left out %s, as the task's other files are tables.", path)
    kind = Classification() if tables else _tagging_kind(files)
    return Task(
        folder.resolve().name,
        kind,
        {language: tuple(paths) for language, paths in files.items()},
        lambda language, split: kind.read(files[language][split], split),
        {},
    )


def _tables(folder: Path) -> list[tuple[Path, str]]:
    """Each classification file, with its split."""
    named = [(path, path.stem.lower()) for path in _listed(folder, sentences.SUFFIXES)]
    return [(path, split) for path, split in named if split in sib200.SPLITS]


def _tagged(folder: Path) -> list[tuple[Path, str]]:
    """Each tagging file, with its split."""
    return [
        (path, named[1])
        for path in _listed(folder, ("", *conll.SUFFIXES))
        if (named := _SPLIT.fullmatch(path.stem.lower()))
        # A treebank comes with its raw text.
        and not (path.suffix == ".txt" and path.with_suffix(".conllu").exists())
    ]


def _listed(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    paths = sorted(folder.glob("[!.]*/[!.]*"))
    return [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]


def _tagging_kind(files: Files) -> Kind:
    """Entities or parts of speech, by the first labelled file. Reading checks the others."""
    labelled = (path for own in files.values() for split, path in own.items() if split != "dev")
    first = next(labelled, None)
    return Entities() if first and marks_spans(conll.read_tagged(first)) else PartsOfSpeech()
