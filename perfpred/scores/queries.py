"""Read the cells to predict: the long form without scores."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import find_key, resolve
from perfpred.scores import values
from perfpred.scores.keys import check_grouping, convert, written_languages
from perfpred.scores.mixes import keyed_mix
from perfpred.scores.options import Options
from perfpred.scores.readers.bounds import find_table
from perfpred.scores.readers.documents import is_json, json_table, load_json
from perfpred.scores.readers.grids import read_grids
from perfpred.scores.readers.litmus import is_litmus, read_litmus
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.readers.runs import (
    check_unambiguous,
    run_columns,
    with_amounts,
    with_checkpoints,
)
from perfpred.scores.rows import listed
from perfpred.scores.table import CELL


@dataclass(frozen=True, eq=False)
class Queries:
    """`frame` has the user's rows and columns, in order; a file's cells stay text.

    `cells` has the same rows with the `CELL` columns of a `ScoreTable`, empty where the source
    gives none. `labels` gives the user's spelling of each language key.
    """

    frame: pd.DataFrame
    cells: pd.DataFrame
    labels: Mapping[str, str]


def read_queries(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    known: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    languages: Mapping[str, str] | None = None,
) -> Queries:
    """Read a file or data frame with a `target` column, or LITMUS JSON with "x" for scores.

    Languages get the keys of the `known` ones that they stand for. `columns` and `languages` are
    as in `read_scores`.
    """
    options = Options(columns=columns or {}, languages=languages or {})
    if isinstance(source, pd.DataFrame):
        table, frame = RawTable.from_frame(source, "the data frame"), source.reset_index(drop=True)
    else:
        table = _table(Path(source), options)
        frame = table.frame.reset_index(drop=True)
    roles = table.roles(options)
    if "target" not in roles or table.body.empty:
        raise InputError(
            f"{table.name} needs a column headed target, with rows under it. "
            f"Its headers are: {listed(table.headers)}."
        )
    check_unambiguous(table, roles, {"score", *options.columns})
    rows = run_columns(table, with_amounts(table, roles, options))[0].assign(
        target=table.text(roles["target"][0])
    )
    rows = rows.assign(**{column: "" for column in CELL if column not in rows})
    rows = with_checkpoints(rows)
    # Checked here first, since `written_languages` offers an option that only scores have.
    convert(rows, "target", lambda text: text and resolve(options.languages.get(text, text)))
    check_grouping(rows)
    mixes, meant = written_languages(rows, options.languages)
    keys = {spelling: find_key(text, known) for spelling, text in meant.items()}
    keyed = convert(rows, "mix", lambda mix: keyed_mix(mixes[mix], keys.__getitem__))
    rows["mix"] = values.each(rows["mix"], keyed.__getitem__)
    rows["target"] = values.each(rows["target"], keys.__getitem__)
    labels = {key: spelling for spelling, key in reversed(keys.items())}
    return Queries(frame, rows[CELL].astype(str).reset_index(drop=True), labels)


def _table(path: Path, options: Options) -> RawTable:
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is not a file. Give a CSV file with a target column.")
    if not is_json(path):
        grids = [grid for grid in read_grids(path).values() if not grid.empty]
        if len(grids) > 1:
            raise InputError(f"{path} holds {len(grids)} tables. Keep only the one of queries.")
        return find_table(grids[0] if grids else pd.DataFrame(), str(path), options)
    value = load_json(path)
    if not is_litmus(value):
        return json_table(value, str(path))
    rows = read_litmus(value, str(path), options).frame
    given = [column for column in CELL if column == "target" or rows[column].ne("").any()]
    return RawTable(rows.set_index("row")[given], str(path))
