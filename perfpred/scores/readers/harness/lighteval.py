"""Results of lighteval, whose tasks are keyed `SUITE|TASK|SHOTS` or, of late, `TASK|SHOTS`."""

import re
from pathlib import Path
from typing import Any

from perfpred.scores.readers.harness.metrics import scores_of
from perfpred.scores.readers.harness.models import identify
from perfpred.scores.readers.harness.result import Result


def read(document: dict[str, Any], path: Path) -> list[Result]:
    """One result per task and average."""
    general = document.get("config_general") or {}
    loaded = general.get("model_config") or {"dtype": general.get("model_dtype")}
    for nested in ("model_loading_kwargs", "generation_parameters"):
        loaded = loaded | (loaded.get(nested) or {})
    model, settings = identify(loaded | {"model_name": general.get("model_name")})
    commit = re.fullmatch("[0-9a-f]{40}", general.get("model_sha") or "")  # in older releases
    configs = {_split(key)[0]: config for key, config in document.get("config_tasks", {}).items()}
    results = []
    for key, values in document["results"].items():
        task, shots = _split(key)
        config = configs.get(task, {})
        scores = scores_of(values, _directions(config), sacrebleu=True)
        # A metric may be named after the task's language, as `f1_ara` is.
        for code in re.findall("_[a-z]{3}(?=_|$)", task.partition(":")[0]):
            scores = {name.removesuffix(code): score for name, score in scores.items()}
        results.append(
            Result(
                path,
                model,
                task,
                scores,
                selector=key,
                subset=str(config.get("hf_subset") or ""),
                is_group=task == "all" or task.endswith(":_average"),
                variant=shots,
                examples=general.get("max_samples"),
                commit=commit[0] if commit else "",
                settings=settings,
            )
        )
    return results


def _split(key: str) -> tuple[str, str]:
    parts = key.split("|")
    shots = f"{parts.pop()}-shot" if parts[1:] and parts[-1].isdecimal() else ""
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
