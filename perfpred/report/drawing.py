"""What the pictures share: colours, a frame with title and caption, and axes of languages.

Whatever a user wrote is drawn with `parse_math=False`, so a dollar sign stays a dollar sign.
"""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, SKY, ORANGE, VERMILION = "#0072B2", "#56B4E9", "#E69F00", "#D55E00"
INK, GREY = "#1F2933", "#5B6773"
COLOURS = [BLUE, ORANGE, "#009E73", SKY, "#CC79A7", VERMILION]
MARKERS = "osD^vP"

WIDTH = 10.0
PER_ROW, MOST_ROWS = 70, 3
MOST_BARS = PER_ROW * MOST_ROWS


def frame(title: str, caption: str, height: float, *, width: float = WIDTH) -> Figure:
    """An empty figure, `height` inches high besides its title and caption."""
    lines = [line for part in caption.split("\n") for line in textwrap.wrap(part, int(width * 14))]
    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    figure = Figure((width, height + 0.55 + 0.16 * len(lines)), layout=layout)
    style = {"x": 0.1 / width, "ha": "left", "parse_math": False}
    figure.suptitle(shorten(title, int(width * 9)), size=12, weight="bold", color=INK, **style)
    figure.supxlabel("\n".join(lines), size=8.5, color=GREY, linespacing=1.35, **style)
    return figure


def tidy(axes: Axes, *, grid: str = "y") -> Axes:
    """Leave a light grid in place of the box."""
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(GREY)
    axes.tick_params(length=0, labelsize=9, labelcolor=INK)
    axes.grid(axis=grid, color="0.9", linewidth=0.8)  # type: ignore[arg-type]
    axes.set_axisbelow(True)
    return axes


def bar_rows(
    title: str, caption: str, names: Sequence[str], unit: str
) -> tuple[Figure, list[tuple[Axes, slice]]]:
    """A figure with a named place for each bar, wrapped onto rows, and each row's share."""
    count = -(-len(names) // PER_ROW)
    per_row = -(-len(names) // count)
    names = [shorten(name) for name in names]
    longest = max(map(len, names))
    upright = longest * per_row <= 90
    height = (2.8 if count == 1 else 1.6) + (0.2 if upright else 0.065 * longest)
    figure = frame(title, caption, 0.3 + count * height)
    rows = []
    for number, axes in enumerate(figure.subplots(count, sharey=True, squeeze=False)[:, 0]):
        share = slice(number * per_row, (number + 1) * per_row)
        tidy(axes).set(xlim=(-0.7, per_row - 0.3), xticks=[])
        axes.set_ylabel(unit, size=9)
        for place, name in enumerate(names[share]):
            name_column(axes, place, name, upright=upright, size=9 if per_row < 45 else 7.5)
        rows.append((axes, share))
    return figure, rows


def name_column(
    axes: Axes, x: float, name: str, *, upright: bool, drop: float = 0, **style: Any
) -> None:
    """Write under the axes, `drop` points lower. Texts draw several times faster than ticks."""
    place = axes.get_xaxis_text1_transform(4 + drop)[0]
    style = {"color": INK, "rotation": 0 if upright else 90, **style}
    axes.text(x, 0, name, style, transform=place, ha="center", va="top", parse_math=False)


def name_groups(axes: Axes, groups: Sequence[str], *, room: float) -> None:
    """Bracket and name the runs of equal `groups` that have space, at `room` letters a column."""
    style: dict[str, Any] = {"transform": axes.get_xaxis_text1_transform(-3)[0], "color": GREY}
    for name, start, stop in spans(groups):
        if (stop - start) * room > min(len(name), 7):
            edges = [start - 0.3, stop - 0.7]
            axes.plot(edges, [1, 1], lw=0.8, clip_on=False, scalex=False, scaley=False, **style)
            text = shorten(name, max(int((stop - start) * room), 7))
            axes.text(sum(edges) / 2, 1, text, size=8, ha="center", va="bottom", **style)


def spans(values: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each run of equal values, with where it starts and stops."""
    start = 0
    for value, run in groupby(values):
        stop = start + len(list(run))
        yield value, start, stop
        start = stop


def add_legend(figure: Figure) -> None:
    """Explain the marks of the first axes, in line with the title."""
    axes = figure.axes[0]
    figure.legend(
        *axes.get_legend_handles_labels(), loc="upper right", ncols=6, frameon=False, fontsize=9
    )


def shorten(text: str, most: int = 26) -> str:
    """The text, cut to `most` characters."""
    return text if len(text) <= most else text[: most - 1] + "…"
