"""Find each task's range, scale and direction, once for all the files that are read together."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.metrics import SHARE, Known, known, presumed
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
    tasks = dict(iter(rows.groupby("task")))
    names = {t: part["metric"].iloc[0] or options.metric or "score" for t, part in tasks.items()}
    low, high = options.range or (None, None)
    bounded = options.bounded if high is None else high < math.inf
    given = {"higher_is_better": options.higher_is_better, "bounded": bounded}
    facts = {
        fact: _settled(fact, value, tasks, names)
        for fact, value in (given | {"score_min": low, "score_max": high}).items()
    }
    metrics, units = {}, []
    for task, part in tasks.items():
        stated = {fact: by_task[task] for fact, by_task in facts.items()}
        metrics[task], unit = _metric(part, names[task], options.scale, **stated)
        units.append(unit)
    return metrics, pd.concat(units).reindex(rows.index)


def _settled(
    fact: str, option: Any, tasks: Mapping[str, pd.DataFrame], names: Mapping[str, str]
) -> dict[str, Any]:
    """A fact of each task, as its rows state it or as an option does; else None.

    An option serves the tasks that leave the fact open. If there are none, it overrules all.
    """
    stated = {task: rows.get(fact, pd.Series()).dropna() for task, rows in tasks.items()}
    unsettled = {task for task in tasks if not len(stated[task]) and not known(names[task])}
    found = dict.fromkeys(unsettled or tasks, option) if option is not None else {}
    for task in tasks.keys() - found.keys():
        values, rows = stated[task].drop_duplicates(), tasks[task]
        if len(values) > 1:
            one, other = (place(rows.loc[index]) for index in values.index[:2])
            raise InputError(f"{other}: its {fact} is not that of {one}. Give a task only one.")
        found[task] = next(iter(values), None)
    return found


def _metric(
    rows: pd.DataFrame,
    name: str,
    scale: float | None,
    *,
    higher_is_better: bool | None,
    bounded: bool | None,
    score_min: float | None,
    score_max: float | None,
) -> tuple[Metric, pd.DataFrame]:
    """One task's metric, and the `offset` and `scale` of its rows."""
    kind = presumed(name)
    if score_max is not None:
        bounded = score_max < math.inf
    if bounded is not None and bounded != (kind.high < math.inf):
        kind = kind._replace(high=1 if bounded else math.inf, percent=bool(bounded))
    # Some tools negate a cost, such as MQM, so then its name does not tell.
    if higher_is_better is None and (kind.higher_is_better or (score_min or 0) >= 0):
        higher_is_better = kind.higher_is_better

    if score_max is not None and bounded:
        offsets = pd.Series(float(kind.low if score_min is None else score_min), rows.index)
        scales = score_max - offsets
    else:
        units = _units(rows, name, kind, scale)
        if not kind.percent and kind.high < math.inf and units.max() != 1:
            kind = SHARE  # Ratings out of a stated scale.
        offsets = units * kind.low if score_min is None else units * 0 + score_min
        scales = units * kind.high - offsets if kind.high < math.inf else units
    _check_range(rows, offsets, offsets + scales * (1 if kind.high < math.inf else math.inf))
    chances = rows["chance"].dropna().unique() if "chance" in rows else []
    widest = scales.idxmax()
    metric = Metric(
        name=name,
        scale=float(scales[widest]),
        higher_is_better=None if higher_is_better is None else bool(higher_is_better),
        bounded=kind.high < math.inf,
        chance=float(chances[0]) if len(chances) == 1 else None,
        offset=float(offsets[widest]),
    )
    return metric, pd.DataFrame({"offset": offsets, "scale": scales})


def _units(rows: pd.DataFrame, name: str, kind: Known, option: float | None) -> pd.Series:
    """What stands for 1 in each row: as it states, or else 1 or 100 for all that do not."""
    stated = pd.Series(rows.get("scale", np.nan), rows.index, dtype=float)
    stated = stated.where(stated > 0).mask(rows["percent"], 100.0)
    unstated = stated.isna()
    if option:
        return stated.fillna(option) if unstated.any() else stated * 0 + option
    if not kind.percent or not unstated.any():
        return stated.fillna(1.0)
    # Rows that are known to be percentages count as evidence on the others.
    rows = rows.assign(size=rows["score"].abs(), percent=stated == 100)[unstated | (stated == 100)]
    if not _are_percentages(rows, kind.high < math.inf):
        return stated.fillna(1.0)
    if not known(name) and not rows["percent"].any() and rows["size"].max() <= RATINGS:
        raise InputError(
            f"{place(rows.loc[rows['size'].idxmax()])}: The highest score is "
            f"{rows['size'].max():g}, so these may be ratings or low percentages. Give their "
            "range, as in --range 1,5 or --range 0,100, or --unbounded if they have no upper limit."
        )
    return stated.fillna(100.0)


def _are_percentages(rows: pd.DataFrame, bounded: bool) -> bool:
    """Whether scores are percentages and not fractions; an `InputError` if they may be both."""
    rows = rows[rows["size"] > 0]
    large = (rows["size"] > 1 + _ROUNDING) | rows["percent"]
    if not large.any() or large.all():
        return bool(large.any()) and (bounded or _levels(rows, ["task"], False).max() > RATES)
    limit = 1 + _ROUNDING if bounded else RATES
    levels = [_levels(rows, by, bounded) for by in (["model", "mix"], ["file"])]
    if all(level.max() <= limit for level in levels):
        return False
    if bounded:
        _check_strays(rows, large)
    # A run or file under 1 is one of percentages only if others are that low on its languages.
    for level, by in zip(levels, (["model", "mix"], ["file"]), strict=True):
        low_elsewhere = (~large & (level > limit)).groupby(rows["target"]).transform("any")
        like_others = low_elsewhere.groupby([rows[c] for c in by]).transform("mean") >= 0.5
        if (doubtful := (level <= 1 + _ROUNDING) & ~like_others & ~large).any():
            _two_scales(rows[doubtful], rows[large])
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
