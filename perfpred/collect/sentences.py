"""Read a user's own sentences: labelled ones in a table, or parallel ones in plain text."""

import csv
import io
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.readers.grids import read_text

SUFFIXES = (".csv", ".tsv")
TAGGING_REMEDY = (
    "For tagging, give files such as en/train.conll, with a word and its tag on each line and a "
    "blank line between sentences."
)
_COLUMNS = {"text": "text", "sentence": "text", "label": "label", "category": "label"}


def read_sentences(path: Path) -> pd.DataFrame:
    """The `text` and `label` of each row. Only a dev file may lack labels."""
    needed = ["text"] if path.stem.lower() == "dev" else ["text", "label"]
    rows = _rows(path, needed)
    _, header = rows[0]
    names = [_COLUMNS.get(cell.lower()) for cell in header]
    if repeated := [name for name in needed if names.count(name) > 1]:
        raise InputError(f"{path} has more than one {repeated[0]} column. Keep one.")
    records = []
    for line, cells in rows[1:]:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more cells than the header has. "
                "Put double quotes around text that holds the separator."
            )
        record = dict(zip(names, cells, strict=False))
        if missing := [name for name in needed if not record.get(name)]:
            raise InputError(f"{path}, line {line}: no {missing[0]}. Fill it in or delete the row.")
        records.append((record["text"], record.get("label", "")))
    if not records:
        raise InputError(f"{path} has no sentences under its header.")
    return pd.DataFrame(records, columns=["text", "label"])


def read_parallel(folder: Path) -> dict[str, list[str]]:
    """The lines of each `LANGUAGE.txt` in a folder, by language."""
    paths = sorted(folder.glob("[!.]*.txt"))
    if not paths:
        raise InputError(f"{folder} has no files such as en.txt and sw.txt.")
    texts = {
        path.stem: [text for line in read_lines(path) if (text := line.strip())] for path in paths
    }
    expected = len(texts[paths[0].stem])
    for path in paths:
        if len(texts[path.stem]) != expected:
            raise InputError(
                f"{path} has {len(texts[path.stem])} sentences and {paths[0].name} has {expected}. "
                "Parallel text has the same sentence on the same line of each file."
            )
    if expected < 2:
        raise InputError(f"The files in {folder} need at least two sentences each.")
    return texts


def sentence_names(frame: pd.DataFrame) -> list[set[str]]:
    """What each sentence goes by: its text and any aliases, whatever their case and spacing."""
    aliases = frame.get("aliases", [()] * len(frame))
    return [
        {" ".join(name.casefold().split()) for name in (text, *others)}
        for text, others in zip(frame["text"], aliases, strict=True)
    ]


def _rows(path: Path, needed: list[str]) -> list[tuple[int, list[str]]]:
    """The line number and cells of the header, and of each row under it that holds anything."""
    lines = read_lines(path)
    start, separator = _find_header(path, lines, needed)
    reader = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=True)
    rows, line = [], start + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                rows.append((line, cells))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Put text that holds a double quote in double quotes, "
            "and write the inner ones twice."
        ) from error
    return rows


def _find_header(path: Path, lines: list[str], needed: list[str]) -> tuple[int, str]:
    for start, line in enumerate(lines[:20]):
        for separator in "\t,;" if path.suffix.lower() == ".tsv" else ",;\t":
            names = {_COLUMNS.get(cell.strip(' "\n').lower()) for cell in line.split(separator)}
            if names.issuperset(needed):
                return start, separator
    raise InputError(
        f"{path} needs a header row that names the columns {' and '.join(needed)}. {TAGGING_REMEDY}"
    )


def read_lines(path: Path) -> list[str]:
    return io.StringIO(read_text(path), newline=None).readlines()
