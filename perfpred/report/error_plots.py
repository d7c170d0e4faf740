"""Pictures of how well predictors did on held-out scores."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from perfpred.evaluation.result import BASELINE
from perfpred.report.drawing import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MARKERS,
    MOST_BARS,
    SKY,
    add_legend,
    bar_rows,
    frame,
    name_groups,
    tidy,
)
from perfpred.scores.rows import counted, listed

ERROR = "Mean absolute error"
MOST_FAMILIES = 40
QUESTIONS = {
    "e1": "missing scores",
    "mixes": "new mixes",
    "pivots": "new pivots",
    "e2": "new languages",
    "smaller": "smaller languages",
    "task": "new tasks",
    "task-language": "languages from other tasks",
    "task-begun": "begun tasks",
    "test": "test file",
}


def question(protocol: str) -> str:
    """What a protocol holds out, in words."""
    name, _, number = protocol.partition(":")
    if name.endswith("-known") and number.isdecimal():
        return f"a {name.removesuffix('-known')} with {counted(int(number), 'score')}"
    return QUESTIONS.get(name, protocol)


def errors_by_language(errors: pd.DataFrame) -> Figure:
    """The paper's Figure 6, from `language_errors`; by family where there are too many to name."""
    first, *others = (name for name in errors.columns[2:] if name != BASELINE)
    better = (errors[first] < errors[BASELINE]).sum()
    worst = list(errors.nlargest(5, first)["language"])
    caption = (
        f"Each language was predicted without any of its scores. {first} beats the mean baseline "
        f"in {better:,} of {len(errors):,} languages, and is furthest off in {listed(worst)}."
    )
    named = len(errors) <= MOST_BARS
    if not named:
        errors = _by_family(errors)
    title = "Error on new languages" + ("" if named else ", by family")
    figure, rows = bar_rows(title, caption, list(errors["language"]), ERROR)
    for axes, share in rows:
        part = errors.iloc[share]
        places, size = np.arange(len(part)), 7 if len(errors) < 45 else 4
        axes.bar(places, part[first], 0.75, color=SKY, label=first)
        for name, colour, marker in zip(others, cycle(COLOURS[:0:-1]), cycle(MARKERS)):
            axes.plot(places, part[name], marker, label=name, c=colour, ms=size, mec="w", mew=0.5)
        edges = places - 0.45, places + 0.45
        axes.hlines(part[BASELINE], *edges, color=INK, lw=1.6, label="mean baseline")
        if named:
            name_groups(axes, list(part["family"]), room=135 / axes.get_xlim()[1])
    add_legend(figure)
    return figure


def _by_family(errors: pd.DataFrame) -> pd.DataFrame:
    largest = errors["family"].unique()[:MOST_FAMILIES]
    groups = errors.groupby(
        errors["family"].where(errors["family"].isin(largest), "Others"), sort=False
    )
    names = [f"{family[:19]} ({count:,})" for family, count in groups.size().items()]
    return groups.mean(numeric_only=True).assign(language=names)


def calibration(curves: pd.DataFrame) -> Figure:
    """Nominal against measured coverage for the first predictor in `coverage_curves`."""
    predictor = curves["predictor"].iloc[0]
    caption = (
        "A dot is the interval as it was given; its line scales that interval as a normal "
        "distribution would. Below the diagonal, intervals are too narrow."
    )
    figure = frame(f"Do the intervals of {predictor} hold?", caption, 4, width=6)
    axes = tidy(figure.add_subplot(), grid="both")
    axes.plot([0, 1], [0, 1], color=GREY, lw=1, ls="--")
    protocols = curves[curves["predictor"] == predictor].groupby("protocol", sort=False)
    for (protocol, own), colour, marker in zip(protocols, cycle(COLOURS), cycle(MARKERS)):
        line, dot = own[~own["stated"]], own[own["stated"]].iloc[0]
        label = f"{question(protocol)}: {dot['measured']:.0%} at {dot['nominal']:.0%}"
        axes.plot(line["nominal"], line["measured"], color=colour, lw=1.5)
        point = dot["nominal"], dot["measured"]
        axes.plot(*point, marker, label=label, c=colour, mec="w", ms=8, zorder=3, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Nominal coverage", ylabel="Measured coverage")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", frameon=False, fontsize=8.5)
    return figure


def error_by_known_scores(errors: pd.DataFrame) -> Figure:
    """A line per predictor, from `known_score_errors`."""
    caption = "Each language was held out, except for this many of its scores, drawn at random."
    figure = frame("What a few measured scores are worth", caption, 4, width=6)
    axes = tidy(figure.add_subplot())
    places = np.arange(len(errors))
    for name, colour, marker in zip(errors.drop(columns=BASELINE), cycle(COLOURS), cycle(MARKERS)):
        axes.plot(places, errors[name], color=colour, marker=marker, label=name)
    axes.plot(places, errors[BASELINE], color=INK, ls="--", label="mean baseline")
    axes.set_xticks(places, map(str, errors.index))
    axes.set(xlabel="Scores known in the language", ylabel=ERROR)
    axes.set_ylim(0, 1.1 * errors.max(axis=None) or 1)
    axes.legend(loc="best", frameon=False, fontsize=9)
    return figure


def importance_by_group(importances: pd.DataFrame, predictor: str) -> Figure:
    """The share of each group of features, from a predictor's `importances`."""
    shares = importances.groupby("group")["importance"].sum().sort_values()
    caption = "The shares describe the predictor, and not what causes a score."
    figure = frame(f"What {predictor} relies on", caption, 0.6 + 0.26 * len(shares), width=6)
    axes = figure.add_subplot()
    bars = axes.barh(np.arange(len(shares)), shares, 0.68, color=BLUE)
    axes.bar_label(bars, [f"{share:.0%}" for share in shares], padding=3, size=9, color=INK)
    axes.set_yticks(np.arange(len(shares)), shares.index, parse_math=False)
    tidy(axes).set(xticks=[], xlim=(0, 1.12 * shares.max()), frame_on=False)
    axes.grid(False)
    return figure
