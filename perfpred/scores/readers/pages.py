"""Read the tables of a README, workbook or text file that hold scores, and list the others."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from perfpred.errors import InputError, unknown
from perfpred.scores import values
from perfpred.scores.beside import named
from perfpred.scores.merging import overlap
from perfpred.scores.metrics import known, names_metric, words
from perfpred.scores.options import Options, as_list
from perfpred.scores.readers.bounds import find_table, split_grid
from perfpred.scores.readers.grids import read_grids, stem
from perfpred.scores.readers.headers import is_target
from perfpred.scores.readers.layouts import Found, read_titled
from perfpred.scores.readers.raw import NotScores, RawTable
from perfpred.scores.readers.stored import as_stored
from perfpred.scores.rows import listed

_RESULTS = re.compile(
    r"\b(results?|scores?|performance|leaderboard)\b"
    r"|\b(evaluation|benchmarks?)(?! (set|data|stat|size))\b"
)
_STATISTICS = re.compile(
    r"\b(sizes?|counts?|lengths?|number of|stat(istic)?s|tokens|words|sentences|examples|samples|"
    r"speakers|hours|(run)?time|latency|speed|throughput|memory|costs?|fertility|vocabulary|"
    r"(pre ?)?training (data|mix\w*)|data (mix\w*|distribution)|corpus)\b"
)
_SETTINGS = {"bs", "id", "min", "ms", "no"}
"""Abbreviations that are also codes."""
_MODEL_SIZE = re.compile(
    r"\(?\b(\d[\d.]*[BM]|(?:tiny|small|base|medium|large|x+l)(?= models?\b|\)?$))\b"
    r"(?: models?\b)?\)?",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class _Read:
    """A table as `written` and as read. It is `sure` if its own words say that it has scores."""

    title: str
    written: RawTable
    found: Found
    sure: bool = True

    @property
    def models(self) -> set[str]:
        return named(self.found, "model") if isinstance(self.found, RawTable) else set()


def read_page(path: Path, name: str, options: Options, notes: list[str]) -> list[Found]:
    """What a file holds. If that is several tables of scores, each is named by its title."""
    grids = {
        f"{title} {subtitle}".strip(): part
        for title, grid in read_grids(path).items()
        for subtitle, part in split_grid(grid)
    }
    asked, several = _asked(list(grids), options), len(grids) > 1
    tables: list[_Read] = []
    refusals = []
    for title in asked or grids:
        grid, where = grids[title], f"{name} [{title}]" if several and title else name
        try:
            if grid is None:
                raise NotScores(f"{where} has no header. Give it one.")
            if form := grid.attrs.get("form"):
                raise NotScores(f"{name} has {form}, which is not read. Save the table as CSV.")
            table = find_table(grid, where, options)
            if asked or not (several or title):
                tables.append(_Read(title, table, read_titled(table, options, title)))
            else:
                tables.append(_judge(table, title, several, options))
        except NotScores as error:
            refusals.append(error)
    # Beside a table that surely has scores, another must be about the same models.
    if several and (sure := [table.models for table in tables if table.sure]):
        tables = [table for table in tables if table.sure or table.models & set().union(*sure)]
    if not tables:
        nothing = NotScores(f"{name} holds no table.")
        raise max(refusals, key=lambda error: "--only-table" in str(error), default=nothing)
    if left := grids.keys() - {table.title for table in tables}:
        why = "as asked" if asked else "that hold no scores"
        titles = listed((title or "the first" for title in grids if title in left), 30)
        notes.append(f"Left out tables of {name} {why}: {titles}. --only-table chooses.")
    own = str(path.parent / stem(path))
    if len(tables) > 1:
        return _named(tables, own)
    table, found = tables[0].written, tables[0].found
    return [
        as_stored(table, replace(found, name=own), options)
        if isinstance(found, RawTable)
        else found
    ]


def _asked(titles: list[str], options: Options) -> list[str]:
    """The titles that the options choose; none if they leave this file alone."""
    wanted = {title.casefold(): title for title in as_list(options.only_table)}
    asked = [title for title in titles if title.casefold() in wanted]
    if wanted and not asked and len(titles) > 1:
        raise unknown("table", next(iter(wanted.values())), titles)
    return asked


def _judge(table: RawTable, title: str, several: bool, options: Options) -> _Read:
    """Read a table that has a title or company; `NotScores` if it shows that it has none."""
    caption = table.title if len(words(table.title)) <= 10 else ""
    own = " ".join(words(f"{title} {caption} {table.headers[0]}"))
    roles = table.roles(options)
    told = "score" in roles or bool(_RESULTS.search(own))
    told |= any(map(names_metric, [own, *table.headers]))
    has_runs = bool({"model", "pivot", "mix"} & roles.keys()) or "model" in words(table.headers[0])
    refusal = NotScores(f"{table.name} seems to hold no scores. --only-table {title!r} reads it.")
    if _STATISTICS.search(own) and not told and (several or not has_runs):
        raise refusal
    if not several:
        return _Read(title, table, read_titled(table, options, title))
    if not any(map(table.is_numeric, table.body)):
        raise refusal
    try:
        read = _Read(title, table, read_titled(table, options, title))
    except InputError as error:
        if told or has_runs:
            raise
        raise NotScores(*error.args) from error
    if not isinstance(read.found, RawTable):
        return read
    rows, metrics = read.found.frame, named(read.found, "metric")
    scores = values.numbers(rows["score"])["value"].dropna()
    are_counts = scores.mod(1).eq(0).all() and scores.max() > 100 and not any(map(known, metrics))
    targets = rows["target"].unique()[:200]
    real = [t for t in targets if t in options.languages or (is_target(t) and t not in _SETTINGS)]
    if are_counts or len(real) < len(targets) / 2:
        raise refusal
    return replace(read, sure=told or (has_runs and not metrics))


def _named(tables: list[_Read], name: str) -> list[Found]:
    """Each table under its title, or under that of the one which it continues.

    Tables for models of different sizes, as `1B Model` and `9B Model`, are of one task.
    """
    sizes = [_MODEL_SIZE.search(f"{t.written.headers[0]}\n{t.title}") for t in tables]
    sized = [table.models for table, size in zip(tables, sizes, strict=True) if size]
    differ = len({size[1].lower() for size in sizes if size}) > 1
    clash = differ and sum(map(len, sized)) > len(set().union(*sized))
    found: list[Found] = []
    groups: dict[tuple[str, ...], list[RawTable]] = {}
    for table, size in zip(tables, sizes, strict=True):
        if not isinstance(rows := table.found, RawTable):
            found.append(rows)
            continue
        title, corner = table.title or table.written.title, table.written.headers[0]
        if size and differ:
            title, corner = (" ".join(_MODEL_SIZE.sub("", t).split()) for t in (title, corner))
        if size and clash and "model" in rows.frame:
            models = rows.frame["model"].astype(str) + f" {size[1]}"
            rows = replace(rows, frame=rows.frame.assign(model=models))
        key = (re.sub(r"(^| )\d{1,3}$", "", title), corner, *table.written.headings)
        group = groups.get(key, []) if not table.written.title or size else []
        group = [] if overlap([*group, rows]) else group
        own = group[0].name if group else title or [*table.written.headings, name][0]
        groups[key] = [*group, replace(rows, name=own)]
        found.append(groups[key][-1])
    return found
