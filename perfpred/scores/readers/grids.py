"""Turn CSV, Markdown and xlsx files into grids of cells, whatever the cells mean."""

import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections import Counter
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any

import pandas as pd
lazy import openpyxl

from perfpred.errors import InputError
from perfpred.scores import limits
from perfpred.scores.values import tidy

WORKBOOKS = (".xlsx", ".xlsm")

_SEPARATORS = "\t;|,"
_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:|+ \t]+")
_DASHES = re.compile(r"-+(  +-+)+ *")
_FORMS = {
    "an HTML table": re.compile(r"^ *<table\b", re.IGNORECASE | re.MULTILINE),
    "a LaTeX table": re.compile(r"^[^,;\n]{0,99}\\begin\{(tabular|longtable)", re.MULTILINE),
    "a model card's model-index": re.compile(r"^model-index:", re.MULTILINE),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MARKUP = re.compile(r"\[([^\[\]]*)\]\([^()]*\)|\*\*|`|</?(?:b|u|i|em|strong|ins)>")


def stem(path: Path) -> str:
    """A file's name without its suffixes."""
    return Path(path.name.removesuffix(".gz")).stem


def read_text(path: Path, limit: int = limits.BYTES) -> str:
    """The text of a UTF-8 file, unpacked if its name ends in `.gz`."""
    limits.check(path.stat().st_size, limit, "bytes", str(path))
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data = bytearray()
            while block := file.read(2**24):
                data += block
                limits.check(len(data), limit, "bytes", str(path))
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8 or as xlsx.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged ({error}). Pack it again.") from error


def read_grids(path: Path) -> dict[str, pd.DataFrame]:
    """Each sheet or table of a file by its title: text cells, indexed by row number from 1.

    A grid's `attrs` may have the `headings` and the `caption` above it, and whether its format
    `merges` cells. An empty one stands for tables in a `form` that is not read.
    """
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path)
    text = _COLOUR.sub("", read_text(path))
    # A CSV writer in text mode on Windows ends its lines with \r\r\n.
    text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
    limits.check(text.count("\n"), limits.ROWS, "rows", str(path))
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8 or as xlsx.")
    head = text[: 2**21].split("\n", 200)[:200]
    is_page = path.suffix.lower() in (".md", ".markdown") or any(map(_RULE.fullmatch, head))
    forms = [form for form, mark in _FORMS.items() if mark.search(text if is_page else text[:9999])]
    if is_page or forms:
        unread = {form: _described(pd.DataFrame(), form=form) for form in forms}
        return unread | _markdown(text, path)
    if rule := next(filter(_DASHES.fullmatch, head), None):
        return {"": _aligned(text, rule, path)}
    return {"": _delimited(text, "\n".join(head), path)}


def _delimited(text: str, head: str, path: Path) -> pd.DataFrame:
    """The grid under the separator that gives most lines of `head` the same number of cells."""

    def regular_lines(separator: str) -> int:
        return max(Counter(n for n in _widths(head, separator) if n > 1).values(), default=0)

    separator = max(_SEPARATORS, key=regular_lines)
    if not regular_lines(separator) and regular_lines(" ") > 1:
        separator = " "
    width = max(_widths(head, separator))
    _check_size(text.count("\n"), width, path)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"{path}: {cause}. Check the quotes and separators there.") from error
    return grid.set_axis(pd.RangeIndex(1, len(grid) + 1))


def _widths(text: str, separator: str) -> list[int]:
    """The number of cells in each row. The `csv` module would fail on a very long one."""
    quoted = rf'(?<![^\n{separator}]) {{0,99}}"[^"]*(?:""[^"]*)*"'
    lines = re.sub(quoted, "_", text).split("\n")
    if separator == " ":
        return [len(re.split(" +", line.lstrip(" "))) for line in lines]
    return [line.count(separator) + 1 for line in lines]


def _aligned(text: str, rule: str, path: Path) -> pd.DataFrame:
    """The grid of a table with a run of dashes under each header, and spaces between its cells."""
    starts = [dashes.start() for dashes in re.finditer("-+", rule)]
    lines = text.split("\n")
    _check_size(len(lines), len(starts), path)
    header = lines.index(rule)

    def cells(line: str) -> list[str]:
        # Only a cell's place shows that others are blank, but a long cell shifts its neighbours.
        if all(line[start - 1 : start] in ("", " ") for start in starts[1:]):
            return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]
        return re.split("  +", line.strip())

    rows = {n: cells(line) if n >= header else [line] for n, line in enumerate(lines, 1)}
    return _grid({n: row for n, row in rows.items() if lines[n - 1] != rule}, path)


def _markdown(text: str, path: Path) -> dict[str, pd.DataFrame]:
    """Each pipe table, titled by the heading before it, or by a line in bold.

    A heading that comes in several sections is preceded by its section's.
    """
    headings: dict[int, str] = {}
    caption, is_code, tables = "", False, []
    for is_table, block in groupby(enumerate(text.split("\n"), 1), lambda line: "|" in line[1]):
        lines = dict(block)
        if is_table and any(map(_RULE.fullmatch, lines.values())):
            rows = {n: _cells(line) for n, line in lines.items() if not _RULE.fullmatch(line)}
            own, *above = [*reversed(headings.values())] or [""]
            grid = _described(
                _grid(rows, path), headings=tuple(above), caption=caption, merges=True
            )
            tables.append((own, "".join(above[:1]), grid))
            caption = ""
            continue
        for previous, line in pairwise(["", *map(str.strip, lines.values())]):
            is_code ^= line.startswith("```")
            if not is_code and (found := re.fullmatch(r"(#+) *(.*)|\*\*([^*]{1,40})\*\*:?", line)):
                level, caption = len(found[1] or "#######"), ""
                headings = {n: heading for n, heading in headings.items() if n < level}
                headings[level] = (found[2] or found[3] or "").strip("#: ")
            elif line and not line.startswith("```"):
                caption = f"{caption[-2000:]} {line}".strip() if previous else line
    sections = Counter(own for own, _ in {table[:2] for table in tables})
    grids, seen = {}, Counter[str]()
    for own, section, grid in tables:
        title = f"{section} {own}".strip() if sections[own] > 1 else own
        seen[title] += 1
        grids[title if seen[title] == 1 else f"{title} {seen[title]}".strip()] = grid
    return grids


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    plain = (_MARKUP.sub(lambda link: link[1] or "", cell).strip() for cell in cells)
    return [
        re.sub(r"\\([|_*])", r"\1", re.sub(r"^([*_]{1,3})(.+?)\1$", r"\2", cell)) for cell in plain
    ]


def _workbook(path: Path) -> dict[str, pd.DataFrame]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, limits.SLOW_BYTES, "bytes when unpacked", str(path))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = workbook.worksheets
            return {s.title: _described(_worksheet(s, path), merges=True) for s in sheets}
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise InputError(f"{path} is not an xlsx workbook ({error}). Save it again.") from error


def _worksheet(sheet: Any, path: Path) -> pd.DataFrame:
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    rows, width = {}, 0
    for number, row in enumerate(islice(sheet.iter_rows(), 2**20), 1):
        cells = [_shown(cell) for cell in row]
        if any(cells):
            rows[number], width = cells, max(width, len(cells))
            _check_size(len(rows), width, path)
    return _grid(rows, path)


def _grid(rows: dict[int, list[str]], path: Path) -> pd.DataFrame:
    _check_size(len(rows), max(map(len, rows.values()), default=0), path)
    return pd.DataFrame.from_dict(rows, orient="index").fillna("")


def _described(grid: pd.DataFrame, **facts: object) -> pd.DataFrame:
    grid.attrs.update(facts)
    return grid


def _check_size(rows: int, columns: int, path: Path) -> None:
    limits.check(columns, limits.COLUMNS, "columns", str(path))
    limits.check(rows * columns, limits.FIELDS, "cells", str(path))


def _shown(cell: Any) -> str:
    """A cell's text. A number formatted as a percentage is stored as a fraction."""
    if isinstance(cell.value, int | float) and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.15g}%"
    return tidy(cell.value)
