"""Write collected scores, with their record beside them."""

import gzip
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.files import write_csv, write_json
from perfpred.outputs import COLLECTED, RECORD, record_of


def check_outputs(path: str | Path, *inputs: object) -> Path:
    """Refuse what `save_scores` would; return the record's path, `NAME.json` for `NAME.csv`."""
    if not Path(path).name.endswith((".csv", ".csv.gz")):
        raise InputError(f"{path} must end in .csv or .csv.gz.")
    COLLECTED.check(path, *inputs)
    RECORD.check(record_of(Path(path)), *inputs)
    return record_of(Path(path))


def save_scores(frame: pd.DataFrame, path: str | Path) -> None:
    """Write what `collect_scores` returned. Neither file is replaced until both are whole."""
    with RECORD.write(check_outputs(path)) as record, COLLECTED.write(path) as scores:
        write_json(record, frame.attrs["record"])
        write_csv(scores, frame)
        if Path(path).suffix == ".gz":
            scores.write_bytes(gzip.compress(scores.read_bytes(), mtime=0))
