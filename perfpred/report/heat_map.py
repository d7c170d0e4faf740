"""Scores as a heat map, after the paper's Figures 3 to 5."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perfpred.report.drawing import (
    INK,
    VERMILION,
    WIDTH,
    frame,
    name_column,
    name_groups,
    shorten,
    spans,
)
from perfpred.report.plot_data import BAD, ScoreGrid
from perfpred.scores import Metric
from perfpred.scores.rows import listed

MOST_COLUMNS, MOST_ROWS, MOST_NUMBERS, MOST_GROUPS = 210, 110, 20, 20
NARROWEST = 6
LINE = 0.115
"""The inches that a name in the smallest readable type takes."""


def heat_map(grid: ScoreGrid, metric: Metric, title: str, *, families: bool) -> Figure:
    """Runs by targets, with the better scores lighter and the bad languages marked."""
    rows, columns = grid.scores.shape
    row_names = [(name, (start + stop - 1) / 2) for name, start, stop in spans(grid.scores.index)]
    height = np.clip(rows * (0.3 if rows <= 20 else 0.13), 0.7, 13 if rows <= MOST_ROWS else 6)
    letter = 0.009 * _style(False, len(row_names))["size"]
    margin = 1.7 + letter * max(len(shorten(name)) for name, _ in row_names)
    # Names alternate between two lines where one cannot hold them.
    lines = 0 if columns > MOST_COLUMNS else 1 if columns <= MOST_COLUMNS / 2 else 2
    width = np.clip(margin + 0.4 * columns, NARROWEST, WIDTH)
    width = max(width, margin + LINE * columns / lines) if lines else width
    depth = 0.065 * max(len(shorten(name)) for name in grid.scores) + 0.1
    figure = frame(title, _caption(grid, metric), height + lines * depth + 0.6, width=width)
    axes = figure.add_subplot()
    colours = colormaps["viridis_r" if metric.higher_is_better is False else "viridis"]
    image = axes.imshow(
        grid.scores, colours.with_extremes(bad="0.88"), aspect="auto", interpolation="nearest"
    )
    bar = figure.colorbar(image, pad=0.012, fraction=0.03, aspect=max(6, 5 * height))
    bar.set_label(shorten(metric.name), size=9, parse_math=False)
    bar.ax.tick_params(length=0, labelsize=8)
    bar.ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    axes.set(xticks=[], yticks=[])

    if len(row_names) <= min(MOST_GROUPS, rows / 2):
        for _, start, _ in list(spans(grid.scores.index))[1:]:
            axes.axhline(start - 0.5, color="white", lw=0.8)
    _name_rows(axes, grid, row_names, gap=0.95 * LINE * rows / height)
    axes.set_ylabel(grid.rows, size=9, labelpad=72 * (margin - 1.55))
    if lines:
        _name_columns(axes, grid, lines, depth, room=10 * (width - margin))
    else:
        axes.set_xlabel(f"{columns:,} targets", size=9)
    if families:
        name_groups(axes, grid.families, room=(width - margin) * 15 / columns)
    if max(rows, columns) <= MOST_NUMBERS:
        digits = 0 if grid.scores.max(axis=None) > 10 else 2
        for (row, column), score in np.ndenumerate(grid.scores):
            if np.isfinite(score):
                ink = "black" if image.to_rgba(score)[1] > 0.6 else "white"  # type: ignore[arg-type]
                text = f"{score:.{digits}f}"
                axes.text(column, row, text, ha="center", va="center", size=8, color=ink)
    return figure


def _name_rows(axes: Axes, grid: ScoreGrid, names: list[tuple[str, float]], *, gap: float) -> None:
    """Name the rows, skipping a name that would come within `gap` rows of the one before."""
    place, last = axes.get_yaxis_text1_transform(4)[0], -np.inf
    for name, row in names:
        if row - last >= gap:
            style = _style(name in grid.bad_pivots, len(names))
            style |= {"transform": place, "parse_math": False}
            axes.text(0, row, shorten(name), ha="right", va="center", **style)
            last = row


def _name_columns(axes: Axes, grid: ScoreGrid, lines: int, depth: float, *, room: float) -> None:
    names = [shorten(name) for name in grid.scores]
    upright = max(map(len, names)) * len(names) <= room
    for column, name in enumerate(grid.scores):
        style = _style(name in grid.bad_targets, len(names))
        drop = 72 * depth * (column % lines)
        name_column(axes, column, names[column], upright=upright, drop=drop, **style)


def _style(bad: bool, count: int) -> dict[str, Any]:
    size = 9 if count <= 30 else 7
    return {"size": size, "color": VERMILION if bad else INK, "weight": "bold" if bad else "normal"}


def _caption(grid: ScoreGrid, metric: Metric) -> str:
    bad = {"Bad pivots": grid.bad_pivots, "Bad targets": grid.bad_targets}
    lines = [f"{kind}, worst first: {listed(names, 12)}." for kind, names in bad.items() if names]
    limit = f"under {BAD:.0%}" if metric.higher_is_better else f"over {1 / BAD:.0%}"
    rule = f"a mean score, without data in the target, {limit} of the median language's"
    rule += f", counted from {metric.offset:g}." if metric.offset else "."
    if metric.higher_is_better is None:
        lines.append("Which way is better is not known, so no language is marked as bad.")
    else:
        lines.append(("A bad language has " if lines else "No language has ") + rule)
    return "\n".join(lines) + " Grey was not measured." * bool(grid.scores.isna().any(axis=None))
