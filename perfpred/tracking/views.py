"""Saved views for MLflow's UI, whose table of runs shows no metric until it is told to."""

import json
import time

LOWER_IS_BETTER = "average_rank_lower_is_better"

MODEL = "tags.`model`"

GUIDE = (
    "Under **Training runs**, open an *evaluate* run: its description has the errors and links to "
    "the report. The **Views** menu there lists predictors and models, best first."
)

VIEWS = {
    "errors": (
        "Errors",
        "tags.stage = 'result'",
        [
            *("smaller_mae", "e2_mae", "e1_mae", "smaller_coverage", "e2_coverage"),
            *("smaller_baseline_mae", "e2_baseline_mae", "e1_baseline_mae"),
        ],
    ),
    "tuning": (
        "Tuned against paper",
        "tags.stage = 'tune'",
        ["tuned_mae", "paper_mae", "baseline_mae", "difference_lower", "difference_upper"],
    ),
    "ranks": ("Ranks", "tags.stage = 'ranked model'", [LOWER_IS_BETTER, "place"]),
}
"""Each view's title, search filter and metrics. The lowest in the first metric comes first."""


def view_tags() -> dict[str, str]:
    """The experiment tags in which the UI keeps its description and its Views menu."""
    now = int(time.time() * 1000)
    tags = {"mlflow.note.content": GUIDE}
    for key, (title, search, metrics) in VIEWS.items():
        columns = [f"metrics.`{name}`" for name in metrics]
        # Sorting by a metric also unfolds nested runs, which otherwise hide in their parents.
        order = {"orderByKey": columns[0], "orderByAsc": True}
        widths = {column: 8 * len(column) - 30 for column in columns} | {MODEL: 320}
        layout = {"selectedColumns": [*widths], "columnOrder": [*widths], "columnWidths": widths}
        state = {"searchFilter": search, **order, **layout}
        view = {"name": title, "createdAt": now, "state": json.dumps(state)}
        tags[f"mlflow.sharedViewState.{key}"] = json.dumps(view)
    return tags
