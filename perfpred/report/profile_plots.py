"""Pictures of what a model's profile says about the table's languages."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from perfpred.report.drawing import BLUE, MOST_BARS, ORANGE, add_legend, bar_rows
from perfpred.scores.rows import listed


def pretraining_sizes(measures: pd.DataFrame, model: str) -> Figure:
    """The paper's Figure 1, from `language_measures`."""
    shown, caption = _largest_first(
        measures, "data_size", "Outside pre-training, or of no known size"
    )
    title = f"Pre-training data of {model}"
    figure, rows = bar_rows(title, caption, list(shown.index), "Size (log scale)")
    floor = 10 ** np.floor(shown["data_size"].min() - 0.2)
    for axes, share in rows:
        sizes = 10 ** shown["data_size"].iloc[share]
        axes.bar(np.arange(len(sizes)), sizes - floor, 0.75, bottom=floor, color=BLUE)
        axes.set(yscale="log", ylim=(floor, 1.5 * 10 ** shown["data_size"].max()))
        axes.minorticks_off()
    return figure


def type_counts(measures: pd.DataFrame, model: str) -> Figure:
    """The paper's Figure 2, from `language_measures`."""
    shown, caption = _largest_first(measures, "types", "No text to count in")
    caption = f"Pivot Overlap leaves out the rare ones. {caption}"
    figure, rows = bar_rows(f"Subwords of {model}", caption, list(shown.index), "Distinct subwords")
    for axes, share in rows:
        part = shown.iloc[share]
        places, common = np.arange(len(part)), part["types"] - part["rare_types"]
        axes.bar(places, common, 0.75, color=BLUE, label="seen more than 5 times")
        axes.bar(places, part["rare_types"], 0.75, bottom=common, color=ORANGE, label="rare")
    add_legend(figure)
    return figure


def _largest_first(measures: pd.DataFrame, column: str, lacking: str) -> tuple[pd.DataFrame, str]:
    """The languages to draw, evenly thinned if too many, and a caption on the others."""
    known = measures.dropna(subset=column).sort_values(column, ascending=False, kind="stable")
    step = -(-len(known) // MOST_BARS)
    missing = list(measures.index[measures[column].isna()])
    caption = f"One language in {step} is drawn. " * (step > 1)
    return known.iloc[::step], caption + f"{lacking}: {listed(missing, 12)}." * bool(missing)
