"""Accuracy and its standard error, from one record per example."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.readers.harness.result import ACCURACY, TIMESTAMP, Result, Score

_HEADERS = {
    "prediction": ("prediction", "predictions", "pred", "predicted", "y_pred", "output"),
    "gold": ("gold", "gold_label", "reference", "y_true", "label", "answer"),
    "language": ("language", "lang", "target_lang", "target"),
    "model": ("model", "model_name"),
    "task": ("task", "benchmark", "dataset"),
}


def is_sample(record: Any) -> bool:
    """Whether a parsed line is one that lm-evaluation-harness writes with `--log_samples`."""
    return isinstance(record, dict) and {"doc_id", "filtered_resps"} <= record.keys()


def read_samples(records: Iterable[Any], path: Path) -> Result:
    """The accuracy in a samples file, from the harness's verdict on each example.

    The records name neither task nor model, so these come from the file's and folder's names.
    """
    verdicts: dict[str, list[float]] = defaultdict(list)
    seen: Counter[str] = Counter()
    chances = []
    for line, record in enumerate(records, 1):
        if not is_sample(record):
            raise InputError(f"{path}, line {line}: not a sample of the harness. Remove the line.")
        # An example has a line per filter, which older releases do not name.
        example = str(record["doc_id"])
        seen[example] += 1
        processing = record.get("filter", "none" if seen[example] == 1 else seen[example])
        for metric, verdict in record.items():
            if ACCURACY.match(metric) and isinstance(verdict, int | float):
                if not 0 <= verdict <= 1:
                    raise InputError(
                        f"{path}, line {line}: {metric} is {verdict}, not from 0 to 1. "
                        "Score the example again, or remove the line."
                    )
                verdicts[f"{metric},{processing}".removesuffix(",none")].append(float(verdict))
        chances.append(_chance(record))
    return Result(
        path,
        path.absolute().parent.name.replace("__", "/"),
        TIMESTAMP.sub("", path.stem).removeprefix("samples_"),
        {metric: _mean(values) for metric, values in verdicts.items()},
        examples=len(seen),
        chance=fmean(chances) if chances and all(chances) else None,
        per_example=True,
    )


def read_predictions(frame: pd.DataFrame, path: Path) -> list[Result]:
    """The share of exact matches per model, task and language. A blank prediction is wrong.

    A file that names its models but no task gives the task its own name. One that has no
    predictions and gold gives no results.
    """
    headers = {re.sub(r"\W+", "_", header.lower()): i for i, header in enumerate(frame.columns)}
    columns = {role: headers[h] for role in _HEADERS for h in _HEADERS[role][::-1] if h in headers}
    if not {"prediction", "gold"} <= columns.keys():
        return []
    rows = pd.DataFrame({role: _text(frame.iloc[:, column]) for role, column in columns.items()})
    rows = rows.reset_index(drop=True)[lambda rows: rows.ne("").any(axis=1)]
    for role in rows.columns.drop("prediction"):
        if (blank := rows[role] == "").any():
            raise InputError(
                f"{path}, example {blank.idxmax() + 1}: the {role} is blank. "
                "Fill it in, or remove the row."
            )
    _check_same_notation(rows, path)
    absent = {"model": "", "task": path.stem if "model" in rows else "", "language": ""}
    rows = rows.assign(**{role: name for role, name in absent.items() if role not in rows})
    rows["right"] = (rows["prediction"] == rows["gold"]).astype(float)
    return [
        Result(
            path,
            model,
            task,
            {"acc": _mean(right.tolist())},
            language=language,
            examples=len(right),
            per_example=True,
        )
        for (model, task, language), right in rows.groupby(list(absent), sort=False)["right"]
    ]


def _mean(verdicts: Sequence[float]) -> Score:
    """The mean, with the standard error that the harness gives it."""
    stderr = stdev(verdicts) / math.sqrt(len(verdicts)) if len(verdicts) > 1 else None
    return Score(fmean(verdicts), stderr)


def _chance(record: dict[str, Any]) -> float:
    """The chance of guessing an example that is scored by its options' likelihoods, else 0."""
    responses = record["filtered_resps"]
    if not isinstance(responses, list) or not all(isinstance(each, list) for each in responses):
        return 0
    # Mutual information asks for every option twice.
    options = len(responses) / (2 if "acc_mutual_info" in record else 1)
    return 1 / options if options > 1 else 0


def _text(column: pd.Series) -> pd.Series:
    """Cells as comparable text. A column of option numbers with a gap is often saved as `2.0`."""
    text = column.astype("str").fillna("").str.strip().str.normalize("NFC")
    return text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def _check_same_notation(rows: pd.DataFrame, path: Path) -> None:
    answered = rows[rows["prediction"] != ""]
    numbers = {role: answered[role].str.isdecimal().all() for role in ("prediction", "gold")}
    letters = {role: answered[role].str.fullmatch("[A-Za-z]").all() for role in numbers}
    if len(answered) and any(numbers.values()) and any(letters.values()):
        raise InputError(
            f"{path} names options by letter in one of prediction and gold, and by number in the "
            "other. Write both the same way."
        )
