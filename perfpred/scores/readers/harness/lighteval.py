"""Results of lighteval, whose tasks are keyed `SUITE|TASK|SHOTS` or, of late, `TASK|SHOTS`."""

import re
from pathlib import Path
from typing import Any

from perfpred.scores.readers.harness.metrics import read_scores_of
from perfpred.scores.readers.harness.result import Result, model_name, timestamp


def read(document: dict[str, Any], path: Path) -> list[Result]:
    """One result per task and average."""
    general = document.get("config_general") or {}
    loaded = general.get("model_config") or {}
    model = model_name(str(general.get("model_name") or ""), loaded.get("revision"))
    commit = re.fullmatch("[0-9a-f]{40}", general.get("model_sha") or "")  # in older releases
    configs = {_split(key)[0]: config for key, config in document.get("config_tasks", {}).items()}
    results = []
    for key, values in document["results"].items():
        task, shots = _split(key)
        config = configs.get(task, {})
        results.append(
            Result(
                path,
                model,
                task,
                read_scores_of(values, _directions(config)),
                is_group=task == "all" or task.endswith(":_average"),
                shots=shots,
                examples=general.get("max_samples"),
                weights=commit[0] if commit else "",
                started=timestamp(path),
            )
        )
    return results


def _split(key: str) -> tuple[str, int | None]:
    """The task and number of shots in a key."""
    parts = key.split("|")
    shots = int(parts.pop()) if parts[1:] and parts[-1].isdecimal() else None
    return parts[-1], shots


def _directions(config: dict[str, Any]) -> dict[str, bool]:
    directions: dict[str, bool] = {}
    for metric in config.get("metrics") or config.get("metric") or []:
        if isinstance(metric, dict):
            stated = metric["higher_is_better"]
            directions |= (
                stated if isinstance(stated, dict) else {str(metric["metric_name"]): stated}
            )
    return directions
