"""Recognise a harness's JSON file, and pass it to its reader."""

from pathlib import Path
from typing import Any

from perfpred.errors import InputError
from perfpred.scores.readers.harness import examples, lighteval, lm_eval
from perfpred.scores.readers.harness.result import Result
from perfpred.scores.readers.raw import NotScores


def read_document(document: Any, path: Path) -> list[Result]:
    """The results in parsed JSON; none if no harness wrote it."""
    if isinstance(document, list) and document and examples.is_sample(document[0]):
        return [examples.read_samples(document, path)]
    record = document[0] if isinstance(document, list) and document else document
    if isinstance(record, dict) and {"dataset_languages", "results"} <= record.keys():
        raise NotScores(
            f"{path} holds EuroEval's results, which are not read. Save each line's model, "
            "dataset, language and total as a table with model, task, target and score."
        )
    tasks = document.get("results") if isinstance(document, dict) else None
    if not isinstance(tasks, dict) or not all(isinstance(task, dict) for task in tasks.values()):
        return []
    if not tasks:
        raise InputError(f"{path} holds no results. Run the harness again, or remove the file.")
    tool = lighteval if "config_general" in document or "|" in "".join(tasks) else lm_eval
    try:
        return tool.read(document, path)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not laid out as the harness writes its results ({error}). "
            "Use the file as the harness saved it."
        ) from error
