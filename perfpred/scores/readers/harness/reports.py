"""Recognise a harness's results file, and pass it to its reader."""

from pathlib import Path
from typing import Any

from perfpred.errors import InputError
from perfpred.scores.readers.harness import lighteval, lm_eval
from perfpred.scores.readers.harness.result import Result


def is_results(document: Any) -> bool:
    """Whether parsed JSON is a results file of lm-evaluation-harness or lighteval."""
    results = document.get("results") if isinstance(document, dict) else None
    return isinstance(results, dict) and all(isinstance(task, dict) for task in results.values())


def read_results(document: dict[str, Any], path: str | Path) -> list[Result]:
    """One result per task and group of a document that `is_results` accepts."""
    names = document["results"]
    tool = lighteval if "config_general" in document or "|" in "".join(names) else lm_eval
    if not names:
        raise InputError(f"{path} holds no results. Run the harness again, or remove the file.")
    try:
        return tool.read(document, Path(path))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not laid out as the harness writes its results ({error}). "
            "Use the file as the harness saved it."
        ) from error
