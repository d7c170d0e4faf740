"""Plots of a ranking. In each, a lower rank is better, and names are drawn as plain text."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from perfpred.outputs import PLOT
from perfpred.ranking import Ranking
from perfpred.report.drawing import BLUE, COLOURS, MARKERS, frame

MOST_MODELS = 60
MOST_LABELS = 130

_RANK = "Average rank (lower is better)"


def critical_difference(ranking: Ranking) -> Figure:
    """Models on an axis of average rank, with a bar across those that no test tells apart."""
    shown = ranking.overall.head(MOST_MODELS)
    ranks = dict(zip(shown["model"], shown["average_rank"], strict=True))
    bars = [[ranks[model] for model in clique if model in ranks] for clique in ranking.cliques]
    bars = [bar for bar in bars if len(bar) > 1]
    last, half = max(np.ceil(shown["average_rank"].max()), len(shown)), (len(shown) + 1) // 2
    top = 1 + 0.45 * len(bars)
    names = [_label(*each) for each in zip(shown["model"], shown["predicted"], strict=True)]
    level = f"{1 - ranking.confidence:.3g}"
    caption = (
        f"A bar joins models that sign tests cannot tell apart (Holm, {level}).{_cut(ranking)}"
    )
    width = 6 + 0.16 * max(map(len, names))
    figure = frame("Which differences are real", caption, 0.8 + 0.24 * (top + half), width=width)
    axes = figure.add_subplot()
    for i, (name, rank) in enumerate(zip(names, ranks.values(), strict=True)):
        left = i < half
        edge, depth = (1, top + i) if left else (last, top + len(shown) - 1 - i)
        edge += (last - 1) * (-0.03 if left else 0.03)
        axes.plot([rank, rank, edge], [0, depth, depth], color="0.45", lw=0.8, clip_on=False)
        text = f"{name}  {rank:.2f} " if left else f" {rank:.2f}  {name}"
        axes.text(edge, depth, text, ha="right" if left else "left", va="center", size=9)
    for i, bar in enumerate(bars):
        axes.plot([bar[0], bar[-1]], [0.5 + 0.45 * i] * 2, color=BLUE, lw=3.5, clip_on=False)
    axes.set(xlim=(1, last), ylim=(top + half - 0.5, 0), yticks=[], xlabel=_RANK)
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def heat_map(ranking: Ranking) -> Figure:
    """Each model's average rank in each language. A dot marks where predictions took part."""
    models = list(ranking.overall["model"].head(MOST_MODELS))
    wide = ranking.by_language.pivot(index="model", columns="language").loc[models]
    ranks, predicted = wide["average_rank"], wide["predicted"].to_numpy() > 0
    languages = list(ranks)
    width = min(len(languages), MOST_LABELS) * (0.55 if len(languages) <= 20 else 0.14)
    margin = 1.6 + 0.075 * max(map(len, models))
    step = -(-len(languages) // MOST_LABELS)
    caption = "Lighter is better." + " A dot marks predicted scores." * bool(predicted.any())
    caption += f" One language in {step} is named." * (step > 1) + _cut(ranking)
    height = max(1.1 + 0.25 * len(models), 3)
    figure = frame("Rank by language", caption, height, width=max(width, 2.5) + margin)
    axes = figure.add_subplot()
    colours, count = colormaps["cividis_r"], len(ranking.overall)
    image = axes.imshow(ranks, colours, vmin=1, vmax=count, aspect="auto", interpolation="nearest")
    figure.colorbar(image, label=_RANK, ticks=MaxNLocator(integer=True)).ax.invert_yaxis()
    labels = [_label(language) for language in languages[::step]]
    axes.set_xticks(range(0, len(languages), step), labels, rotation=90, size=8)
    axes.set_yticks(range(len(models)), [_label(model) for model in models], size=9)
    ink = np.where(ranks > (count + 1) / 2, "white", "black")
    if len(languages) <= 20:
        for (row, column), rank in np.ndenumerate(ranks):
            text = f"{rank:.1f}" + ("•" if predicted[row, column] else "")
            axes.text(column, row, text, ha="center", va="center", size=8, color=ink[row, column])
    else:
        rows, columns = np.nonzero(predicted)
        axes.scatter(columns, rows, s=5 / step, c=ink[predicted], linewidths=0)
    return figure


def rank_over_training(ranking: Ranking) -> Figure:
    """Each recipe's average rank and interval at each checkpoint; hollow where partly predicted."""
    points = ranking.by_checkpoint
    checkpoints = list(ranking.table("checkpoint")["checkpoint"].unique())
    recipes = list(points["model"][points["checkpoint"] == checkpoints[-1]])
    caption = f"Bands are {100 * ranking.confidence:g}% intervals."
    caption += " A hollow point rests partly on predicted scores." * bool(points["predicted"].any())
    width, height = 6.5 + 0.075 * max(map(len, recipes)), max(3.5, 0.5 + 0.22 * len(recipes))
    figure = frame("Rank over training", caption, height, width=width)
    axes = figure.add_subplot()
    steps, lines = np.arange(len(checkpoints)), []
    for recipe, colour, marker in zip(recipes, cycle(COLOURS), cycle(MARKERS[:-1])):
        own = points[points["model"] == recipe]
        lines += axes.plot(steps, own["average_rank"], color=colour, marker=marker)
        axes.fill_between(steps, own["lower"], own["upper"], color=colour, alpha=0.12, lw=0)
        hollow = own["average_rank"].where(own["predicted"] > 0)
        axes.plot(steps, hollow, marker, color=colour, markerfacecolor="white")
    step = -(-len(checkpoints) // 20)
    labels = [_label(checkpoint) for checkpoint in checkpoints[::step]]
    axes.set_xticks(steps[::step], labels, rotation=45 if len(checkpoints) > 6 else 0)
    axes.set(xlabel="Checkpoint", ylabel=_RANK, ylim=(len(recipes) + 0.1, 0.9))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(lines, map(_label, recipes), loc="outside right upper", frameon=False)
    return figure


def check_plots(folder: Path) -> None:
    """Refuse a folder that `save_plots` could not write to."""
    for name in ("critical-difference", "heat-map", "rank-over-training"):
        PLOT.check(folder / f"{name}.png")


def save_plots(ranking: Ranking, folder: Path) -> list[Path]:
    """Write each plot that the ranking has data for as a PNG file; return their paths."""
    plots = {"critical-difference": critical_difference, "heat-map": heat_map}
    if not ranking.by_checkpoint.empty:
        plots["rank-over-training"] = rank_over_training
    for name, draw in plots.items():
        with PLOT.write(folder / f"{name}.png") as scratch:
            draw(ranking).savefig(scratch, dpi=150)
    return [folder / f"{name}.png" for name in plots]


def _label(name: str, predicted: int = 0) -> str:
    """A name that Matplotlib will not read as mathematics, with its count of predicted scores."""
    return name.replace("$", r"\$") + (f" ({predicted:,} predicted)" if predicted else "")


def _cut(ranking: Ranking) -> str:
    count = len(ranking.overall)
    return f" These are the best {MOST_MODELS} of {count:,} models." if count > MOST_MODELS else ""
