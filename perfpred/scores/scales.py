"""Find each task's range, scale and direction, once for all the files that are read together."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.metrics import Known, known, presumed
from perfpred.scores.options import Options
from perfpred.scores.rows import place, refuse
from perfpred.scores.table import Metric

_ROUNDING = 1e-9

RATINGS = 10
"""Scores up to this may as well be ratings as percentages, unless their metric is known."""

RATES = 1.5
"""An error rate can pass 1 as a fraction, but a run's median does not pass this."""


def find_metrics(rows: pd.DataFrame, options: Options) -> tuple[dict[str, Metric], pd.DataFrame]:
    """Each task's metric, and the `offset` and `scale` of each row.

    Rows that state their own scale may differ in it. Their task has the largest.
    """
    firsts = rows.drop_duplicates("task")
    names = dict(zip(firsts["task"], firsts["metric"], strict=True))
    names = {task: name or options.metric or "score" for task, name in names.items()}
    low, high = options.range or (None, None)
    given = {
        "higher_is_better": options.higher_is_better,
        "bounded": options.bounded if high is None else high < math.inf,
        "score_min": low,
        "score_max": high,
    }
    facts = {fact: _settled(rows, fact, option, names) for fact, option in given.items()}
    numbers = rows.reindex(columns=["score", "scale", "chance"]).astype(float)
    if "stored_scale" in rows:
        agreed = rows["stored_scale"].fillna(0).groupby(rows["task"]).transform("nunique") == 1
        numbers["scale"] = numbers["scale"].fillna(rows["stored_scale"][agreed])
    scores, stated, chances = numbers.to_numpy().T
    stated = np.where(rows["percent"], 100, np.where(stated > 0, stated, np.nan))
    metrics, offsets, scales, highest = {}, *np.empty((3, len(rows)))
    for task, at in sorted(rows.groupby("task").indices.items()):
        own = {fact: by_task.get(task) for fact, by_task in facts.items()}
        kind = _kind(names[task], **own)
        if own["score_max"] is not None and kind.high < math.inf:
            units = np.ones(len(at))
        else:
            units = _units(rows, at, scores[at], stated[at], names[task], kind, options.scale)
            if not kind.percent and kind.high < math.inf and units.max() != 1:
                kind = kind._replace(low=0, high=1)  # Ratings out of a stated scale.
        offsets[at] = units * kind.low if own["score_min"] is None else own["score_min"]
        highest[at] = units * kind.high
        scales[at] = highest[at] - offsets[at] if kind.high < math.inf else units
        widest, chance = at[scales[at].argmax()], np.unique(chances[at][~np.isnan(chances[at])])
        metrics[task] = Metric(
            name=names[task],
            scale=float(scales[widest]),
            higher_is_better=kind.higher_is_better,
            bounded=kind.high < math.inf,
            chance=float(chance[0]) if len(chance) == 1 else None,
            offset=float(offsets[widest]),
        )
    _check_range(rows, pd.Series(offsets, rows.index), pd.Series(highest, rows.index))
    return metrics, pd.DataFrame({"offset": offsets, "scale": scales}, rows.index)


def _settled(
    rows: pd.DataFrame, fact: str, option: Any, names: Mapping[str, str]
) -> dict[str, Any]:
    """A fact by task, where its rows state it or an option does.

    An option serves the tasks that leave the fact open. If there are none, it overrules all.
    """
    stated = rows.reindex(columns=["task", fact]).dropna().drop_duplicates()
    found = dict(zip(stated["task"], stated[fact], strict=True))
    unsettled = [task for task, name in names.items() if task not in found and not known(name)]
    if option is not None and not unsettled:
        return dict.fromkeys(names, option)
    twice = stated[stated.duplicated("task", keep=False)].sort_values("task", kind="stable")
    if len(twice):
        one, other = (place(rows.loc[index]) for index in twice.index[:2])
        raise InputError(f"{other}: its {fact} is not that of {one}. Give a task only one.")
    return found | dict.fromkeys(unsettled, option)


def _kind(
    name: str,
    higher_is_better: bool | None,
    bounded: bool | None,
    score_min: float | None,
    score_max: float | None,
) -> Known:
    """What a metric's name tells, with what is stated in its place."""
    kind = presumed(name)
    if score_max is not None and score_max < math.inf:
        kind = kind._replace(high=score_max)
    elif score_max is not None or bounded is not None:
        bounded = score_max is None and bool(bounded)
        if bounded != (kind.high < math.inf):
            kind = kind._replace(high=1 if bounded else math.inf, percent=bounded)
    if higher_is_better is not None:
        return kind._replace(higher_is_better=bool(higher_is_better))
    # Some tools negate a cost, such as MQM, so then its name does not tell.
    negated = kind.higher_is_better is False and (score_min or 0) < 0
    return kind._replace(higher_is_better=None) if negated else kind


def _units(
    rows: pd.DataFrame,
    at: np.ndarray,
    scores: np.ndarray,
    stated: np.ndarray,
    name: str,
    kind: Known,
    option: float | None,
) -> np.ndarray:
    """What stands for 1 in a task's rows `at`: as each states, or else 1 or 100 for all others."""
    unstated = np.isnan(stated)
    if option:
        return np.where(unstated | ~unstated.any(), option, stated)
    if not kind.percent or not unstated.any():
        return np.where(unstated, 1, stated)
    # Rows that are known to be percentages count as evidence on the others.
    telling = (unstated | (stated == 100)) & (scores != 0)
    at, sizes, sure = at[telling], np.abs(scores[telling]), stated[telling] == 100
    large, bounded = (sizes > 1 + _ROUNDING) | sure, kind.high < math.inf
    in_percent = large.any()
    if in_percent and not (large.all() and bounded):
        in_percent = _are_percentages(rows.iloc[at].assign(size=sizes, percent=sure), bounded)
    if in_percent and not known(name) and not sure.any() and sizes.max() <= RATINGS:
        raise InputError(
            f"{place(rows.iloc[at[sizes.argmax()]])}: The highest score is {sizes.max():g}, so "
            "these may be ratings or low percentages. Give their range, as in --range 1,5 or "
            "--range 0,100, or --unbounded if they have no upper limit."
        )
    return np.where(unstated, 100 if in_percent else 1, stated)


def _are_percentages(rows: pd.DataFrame, bounded: bool) -> bool:
    """Whether scores, some above 1, are percentages; an `InputError` if some may be fractions."""
    large = (rows["size"] > 1 + _ROUNDING) | rows["percent"]
    limit = 1 + _ROUNDING if bounded else RATES
    groupings = (["model", "mix"], ["file"])
    levels = [_levels(rows, by, bounded) for by in groupings]
    if all(level.max() <= limit for level in levels):
        return False
    if bounded:
        _check_strays(rows, large)
    # A run or file under 1 is one of percentages only if others are that low on its languages.
    for level, by in zip(levels, groupings, strict=True):
        if (is_low := (level <= 1 + _ROUNDING) & ~large).any():
            low_elsewhere = (~large & (level > limit)).groupby(rows["target"]).transform("any")
            like_others = low_elsewhere.groupby([rows[c] for c in by]).transform("mean") >= 0.5
            if (is_low & ~like_others).any():
                _two_scales(rows[is_low & ~like_others], rows[large])
    return True


def _levels(rows: pd.DataFrame, by: list[str], bounded: bool) -> pd.Series:
    """The size that tells the scale of each row's group. An error rate has outliers."""
    groups = [rows[column] for column in by]
    level = rows["size"].groupby(groups).transform("max" if bounded else "median")
    return level.mask(rows["percent"].groupby(groups).transform("any"), math.inf)


def _check_strays(rows: pd.DataFrame, large: pd.Series) -> None:
    """Refuse single scores that do not fit the rest."""
    sizes = rows["size"]
    if rows["percent"].any() and (rows["percent"] == large).all():
        _two_scales(rows[~large], rows[large])
    repeats = sizes.groupby([rows["model"], rows["mix"], rows["target"]]).transform("max")
    if (unlike := ~large & (sizes > 0.1) & (repeats > 50 * sizes)).any():
        _two_scales(rows[unlike], rows[large])
    # True percentages under 1 come with others just above it; strays among fractions do not.
    bridged = large.sum() >= max(3, len(rows) / 10) and sizes[large].min() < 10
    if not bridged and large.sum() <= len(rows) / 2:
        _two_scales(rows[large], rows[~large])


def _two_scales(odd: pd.DataFrame, others: pd.DataFrame) -> NoReturn:
    one = odd.iloc[0]
    other = others.loc[(others["target"] == one["target"]).idxmax()]
    raise InputError(
        f"{place(one)}: The score {one['score']:g} is not on the scale of {other['score']:g} "
        f"({place(other)}), unless both are percentages. If they are, give --scale 100. "
        "Otherwise make the task's scores all fractions or all percentages."
    )


def _check_range(rows: pd.DataFrame, low: pd.Series, high: pd.Series) -> None:
    scores = rows["score"]
    refuse(
        rows,
        scores < low - _ROUNDING,
        lambda row: (
            f"The score {row['score']:g} is below {low[row.name]:g}. Correct it, or give the "
            "metric's range, as in --range -1,1."
        ),
    )
    refuse(
        rows,
        scores > high + _ROUNDING * high.abs(),
        lambda row: (
            f"The score {row['score']:g} is above {high[row.name]:g}. Correct it, or give the "
            "metric's --range, or --unbounded if it has no upper limit."
        ),
    )
