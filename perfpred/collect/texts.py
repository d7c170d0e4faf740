"""The text that subwords are counted on, by key: SIB-200, or a user's folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from perfpred.collect import sib200
from perfpred.collect.sentences import read_parallel
from perfpred.collect.tasks import open_task
from perfpred.errors import InputError
from perfpred.features.measure import plain_key
from perfpred.features.profile import ENGLISH
from perfpred.languages import resolve
from perfpred.progress import track

SIB200_TEXT = "SIB-200, train and dev"


def sib200_texts(languages: Sequence[str] | None = None) -> dict[str, list[str]]:
    """The train and dev sentences of `languages` and English, or of all.

    Scores are measured on the test sentences, so no feature may be made from those.
    """
    task = open_task(sib200.NAME)
    names = sorted({task.find(name, "dev") for name in [*(languages or task.splits), ENGLISH]})
    texts = [
        [text for split in ("train", "dev") for text in sib200.read_split(name, split)["text"]]
        for name in track(names, "Reading")
    ]
    return dict(zip(plain_keys(names), texts, strict=True))


def folder_texts(folder: Path, *, parallel: bool) -> Mapping[str, Iterable[str]]:
    """The lines of each `LANGUAGE.txt`. Unless `parallel`, they are read as they are needed."""
    paths = sorted(folder.glob("[!.]*.txt"))
    if not paths:
        raise InputError(f"{folder} is not a folder with files such as en.txt and sw.txt.")
    try:
        keys = plain_keys([path.stem for path in paths])
    except InputError as error:
        raise InputError(f"{folder}: each .txt file is named after its language. {error}") from None
    if not parallel:
        return dict(zip(keys, map(_lines, paths), strict=True))
    if ENGLISH not in keys:
        raise InputError(f"{folder} has no English text to compare with. Add en.txt.")
    lines = read_parallel(folder)
    return {key: lines[path.stem] for key, path in zip(keys, paths, strict=True)}


def plain_keys(spellings: Sequence[str]) -> list[str]:
    """The code and script of each spelling; two spellings of one language are refused."""
    seen: dict[str, str] = {}
    for spelling in spellings:
        key = plain_key(resolve(spelling).key)
        if key in seen:
            raise InputError(f"{seen[key]} and {spelling} are both {key}. Keep one, or join them.")
        seen[key] = spelling
    return list(seen)


def _lines(path: Path) -> Iterator[str]:
    empty = True
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in filter(None, map(str.strip, file)):
                empty = False
                yield line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    if empty:
        raise InputError(f"{path} has no text. Fill it in or delete it.")
