"""Read tagged words: CoNLL-U, and the CoNLL and IOB2 files with a word on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern

import pandas as pd

from perfpred.collect.sentences import read_lines
from perfpred.errors import InputError

SUFFIXES = (".conllu", ".conll", ".iob2", ".iob", ".bio", ".txt")

_CONLLU_COLUMNS = 10
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
"""CoNLL-U's multiword ranges (`3-4`) and empty nodes (`5.1`)."""
_COMMENT = re.compile(r"#\s*([^=]+?)\s*=\s*(.+)")
_PUD_ID = re.compile(r"[nw]\d{5}-?\d{3,4}")
_TEXTS = {"text", "text_en", "text_eng", "text[en]", "text[eng]", "text_english", "english_text"}


@dataclass
class _Sentence:
    comments: dict[str, str] = field(default_factory=dict)
    rows: dict[int, list[str]] = field(default_factory=dict)
    """The cells of each word, by line number."""


def read_tagged(path: Path, *, labelled: bool = True) -> pd.DataFrame:
    """A row per sentence: its `words`, their tags as `label`, its `text`, `id` and first `line`.

    `aliases` are what a translation would share with it: an id in a parallel corpus, or the
    English text. Unless `labelled`, the file may hold words alone.
    """
    sentences = [sentence for sentence in _sentences(read_lines(path)) if sentence.rows]
    if not sentences:
        raise InputError(f"{path} has no sentences.")
    word, tag = _columns(path, sentences)
    records = []
    for sentence in sentences:
        for line, cells in sentence.rows.items():
            if not cells[word] or (labelled and (tag == word or cells[tag] in ("", "_"))):
                raise InputError(
                    f"{path}, line {line}: no {'tag' if cells[word] else 'word'}. "
                    "Each line needs a word and its tag, with a blank line between sentences."
                )
        rows = sentence.rows.values()
        records.append(
            {
                "words": tuple(intern(cells[word]) for cells in rows),
                "label": tuple(intern(cells[tag]) if labelled else "" for cells in rows),
                "id": sentence.comments.get("sent_id", ""),
                "line": min(sentence.rows),
                "aliases": _aliases(sentence.comments),
            }
        )
    frame = pd.DataFrame(records)
    frame["words"] = _plain_words(path, frame["words"].tolist())
    return frame.assign(text=frame["words"].map(" ".join))


def _cells(line: str) -> list[str]:
    # Only a tab or a plain space separates: a word may hold a no-break space.
    line = line.strip(" \n").rstrip("\t ")
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell] if line.strip() else []
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")


def _sentences(lines: list[str]) -> Iterator[_Sentence]:
    rows = list(map(_cells, lines))
    shapes = {(len(cells), cells[-1]) for cells in rows if cells and cells[0][:1] != "#"}
    widths = {width for width, _ in shapes}

    def is_comment(cells: list[str]) -> bool:
        """A line that starts with # may also be a word, such as a hashtag, with its tag."""
        if cells[0][:1] != "#":
            return False
        tagged = (len(cells), cells[-1]) in shapes or (len(cells) in widths and cells[-1].isupper())
        return not tagged or "=" in cells

    sentence = _Sentence()
    for number, (line, cells) in enumerate(zip(lines, rows, strict=True), start=1):
        if not cells or cells[0] == "-DOCSTART-":
            yield sentence
            sentence = _Sentence()
        elif not sentence.rows and is_comment(cells):
            if comment := _COMMENT.match(line):
                sentence.comments[comment[1]] = comment[2].strip()
        elif not (len(cells) == _CONLLU_COLUMNS and _NOT_A_WORD.fullmatch(cells[0])):
            sentence.rows[number] = cells
    yield sentence


def _columns(path: Path, sentences: list[_Sentence]) -> tuple[int, int]:
    """Which columns hold the word and the tag."""
    rows = {line: cells for sentence in sentences for line, cells in sentence.rows.items()}
    [(width, _)] = Counter(map(len, rows.values())).most_common(1)
    for line, cells in rows.items():
        if len(cells) != width:
            raise InputError(
                f"{path}, line {line}: {len(cells)} columns, where most lines have {width}. "
                "Give every word the same columns, with tabs between them if words hold spaces."
            )
    if width < 3 or not all(cells[0].isdecimal() for cells in rows.values()):
        return 0, width - 1
    for sentence in sentences:
        numbers = {line: int(cells[0]) for line, cells in sentence.rows.items()}
        for expected, (line, number) in enumerate(numbers.items(), start=min(numbers.values())):
            if number != expected:
                raise InputError(
                    f"{path}, line {line}: word {number} stands where word {expected} should. "
                    "Number each sentence's words in order, with a blank line between sentences."
                )
    return 1, 3 if width == _CONLLU_COLUMNS else 2


def _plain_words(path: Path, sentences: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The words, less the language code that WikiANN puts before each, as in `en:Paris`."""
    words = {word for sentence in sentences for word in sentence}
    if words == {"_"}:
        raise InputError(f"{path} has _ for every word. Merge in the text, as its makers describe.")
    prefix = re.match(r"[a-z-]{2,12}:", sentences[0][0])
    if prefix and all(word.startswith(prefix[0]) for word in words):
        return [tuple(word[prefix.end() :] for word in sentence) for sentence in sentences]
    return sentences


def _aliases(comments: dict[str, str]) -> tuple[str, ...]:
    aliases = [
        text for key, text in comments.items() if key in _TEXTS and any(map(str.isalpha, text))
    ]
    if "parallel_id" in comments:
        # What follows `corpus/sentence` numbers the parts or alternatives of one translation.
        aliases.append("/".join(comments["parallel_id"].split("/")[:2]))
    # Other sentence ids are often mere counters, which unrelated treebanks share.
    if _PUD_ID.fullmatch(comments.get("sent_id", "")):
        aliases.append(f"pud/{comments['sent_id']}")
    return tuple(aliases)
