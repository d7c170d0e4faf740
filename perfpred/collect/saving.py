"""Write collected scores, with their record beside them."""

import gzip
import json
from pathlib import Path

import pandas as pd

from perfpred.errors import InputError
from perfpred.files import new_file, write_csv, write_json


def record_path(path: str | Path) -> Path:
    """Where the record of `NAME.csv` or `NAME.csv.gz` goes: `NAME.json`, unless that is taken."""
    path = Path(path)
    if not path.name.endswith((".csv", ".csv.gz")):
        raise InputError(f"{path} must end in .csv or .csv.gz.")
    record = path.with_name(path.name.removesuffix(".gz")).with_suffix(".json")
    if record.exists() and not _is_record(record):
        raise InputError(f"{record} exists and is no record of perfpred's. Choose another name.")
    return record


def save_scores(frame: pd.DataFrame, path: str | Path) -> None:
    """Write what `collect_scores` returned. Neither file is replaced until both are whole."""
    with new_file(record_path(path)) as record, new_file(path) as scores:
        write_json(record, frame.attrs["record"])
        write_csv(scores, frame)
        if Path(path).suffix == ".gz":
            scores.write_bytes(gzip.compress(scores.read_bytes(), mtime=0))


def _is_record(path: Path) -> bool:
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        return False
    return isinstance(content, dict) and content.keys() >= {"perfpred", "encoder"}
