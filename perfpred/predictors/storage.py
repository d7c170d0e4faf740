"""Save a predictor as a folder of JSON, XGBoost and NumPy files, and load it running no code.

The scores, the profile and the settings are the truth. What was fitted is a cache of them, which
serves only the version of the method that wrote it.
"""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import xgboost

from perfpred.errors import InputError
from perfpred.features import load_profile
from perfpred.files import file_digest, write_json
from perfpred.outputs import PREDICTOR
from perfpred.predictors.base import Predictor, State
from perfpred.predictors.basis import Kind
from perfpred.predictors.intervals import Calibration
from perfpred.predictors.registry import make_predictor
from perfpred.scores import CELL, Metric, ScoreTable
from perfpred.version import __version__

logger = logging.getLogger(__name__)

FORMAT = 2
MANIFEST, PROFILE, BOOSTERS = "predictor.json", "profile", "boosters"
SCORES, CACHE = ("training-table.json", "training-table.npz"), ("state.json", "arrays.npz")


def save_predictor(predictor: Predictor, folder: str | Path) -> None:
    """Write the predictor with its table and profile, so that it needs nothing else."""
    predictor.calibrate()
    numbers = {matrix: number for number, matrix in enumerate(predictor.matrices)}
    calibrations = {
        f"{numbers[matrix]} {kind.name}": calibration
        for (matrix, kind), calibration in predictor.calibrations.items()
    }
    with PREDICTOR.write(folder) as fresh:
        (fresh / BOOSTERS).mkdir()
        _write(fresh, SCORES, _table_state(predictor.table))
        _write(fresh, CACHE, {"calibrations": calibrations, "fitted": predictor.state()})
        predictor.profile.save(fresh / PROFILE)
        files = sorted(path for path in fresh.rglob("*") if path.is_file())
        manifest = {
            "format": FORMAT,
            "perfpred": __version__,
            "predictor": predictor.name,
            "method": predictor.method,
            "params": predictor.params,
            "seed": predictor.seed,
            "data": {"name": predictor.table.name, "hash": predictor.table.hash},
            "sha256": {path.relative_to(fresh).as_posix(): file_digest(path) for path in files},
        }
        write_json(fresh / MANIFEST, manifest)


def is_saved(source: object) -> bool:
    """Whether this is the folder of a saved predictor, even one that has lost its manifest."""
    if not isinstance(source, str | os.PathLike):
        return False
    return any(Path(source, name).is_file() for name in (MANIFEST, CACHE[1]))


def load_predictor(folder: str | Path) -> Predictor:
    """The saved predictor, or an `InputError` if it is missing, damaged or of a newer format."""
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved predictor. Make one with `perfpred train`.")
    try:
        return _load(folder)
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"The predictor in {folder} is damaged ({error}). Restore it, or train it again."
        ) from error


def _load(folder: Path) -> Predictor:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise InputError(
            f"The predictor in {folder} has format {manifest['format']}, and this perfpred reads "
            f"up to {FORMAT}. Upgrade perfpred."
        )
    for name, digest in manifest["sha256"].items():
        if file_digest(folder / name) != digest:
            raise ValueError(f"{name} has changed since it was saved")
    cache = _from_format_1(folder, manifest) if manifest["format"] == 1 else None
    table = _table(cache["table"] if cache else _read(folder, SCORES))
    profile = load_profile(folder / PROFILE)
    predictor = make_predictor(
        manifest["predictor"], profile, seed=manifest["seed"], **manifest["params"]
    )
    if manifest["method"] != predictor.method:
        logger.warning(
            "The predictor was saved by another version of %s, so it is fitted again from its "
            "scores, and its predictions may differ. Train or save it again to skip this step.",
            predictor.name,
        )
        return predictor.fit(table)
    cache = cache or _read(folder, CACHE)
    predictor.restore(table, cache["fitted"])
    for key, calibration in cache["calibrations"].items():
        number, kind = key.split()
        matrix = predictor.matrices[int(number)]
        predictor.calibrations[matrix, Kind[kind]] = Calibration(**calibration)
    return predictor


def _from_format_1(folder: Path, manifest: State) -> State:
    """The cache, which held the scores too. The manifest is brought up to date."""
    cache = _read(folder, CACHE)
    calibrations, params = cache["calibrations"], manifest["params"]
    calibrations |= {key: vars(Calibration.symmetric(**old)) for key, old in calibrations.items()}
    manifest["method"] = "1"
    if "without" in params:
        params["without"] = [group for group in params["without"] if group != "SIB-200 level"]
    return cache


def _write(folder: Path, names: tuple[str, str], state: State) -> None:
    arrays: dict[str, Any] = {}
    write_json(folder / names[0], _pack(state, arrays, folder / BOOSTERS))
    np.savez_compressed(folder / names[1], allow_pickle=False, **arrays)


def _read(folder: Path, names: tuple[str, str]) -> State:
    with np.load(folder / names[1], allow_pickle=False) as arrays:
        return _unpack(json.loads((folder / names[0]).read_bytes()), arrays, folder / BOOSTERS)


def _pack(value: Any, arrays: dict[str, Any], boosters: Path) -> Any:
    """`value` as JSON, with a reference in place of each array and booster."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _pack(item, arrays, boosters) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = value
        return {"$array": name}
    if hasattr(value, "save_model"):
        number = len(list(boosters.iterdir()))
        (boosters / f"{number}.ubj").write_bytes(value.save_raw("ubj"))
        return {"$booster": number}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, arrays: Mapping[str, Any], boosters: Path) -> Any:
    if not isinstance(value, dict):
        return value
    if "$array" in value:
        return arrays[value["$array"]]
    if "$booster" in value:
        raw = (boosters / f"{int(value['$booster'])}.ubj").read_bytes()
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(raw))
    return {key: _unpack(item, arrays, boosters) for key, item in value.items()}


def _table_state(table: ScoreTable) -> State:
    columns: State = {}
    for name, values in table.frame.items():
        if name in CELL:
            codes, distinct = pd.factorize(values)
            columns[name] = {"codes": codes.astype(np.int32), "values": list(distinct)}
        else:
            columns[name] = values.to_numpy()
    return {
        "columns": columns,
        "metrics": [[task, asdict(metric)] for task, metric in table.metrics.items()],
        "labels": dict(table.labels),
        "name": table.name,
        "profile": table.profile,
        "harness_tasks": table.harness_tasks,
    }


def _table(state: State) -> ScoreTable:
    columns = {
        name: pd.array(column["values"], "str").take(column["codes"]) if name in CELL else column
        for name, column in state["columns"].items()
    }
    metrics = {task: Metric(**metric) for task, metric in state["metrics"]}
    frame = pd.DataFrame(columns)
    return ScoreTable(
        frame,
        metrics,
        state["labels"],
        state["name"],
        profile=state["profile"],
        harness_tasks=state.get("harness_tasks", ()),
    )
