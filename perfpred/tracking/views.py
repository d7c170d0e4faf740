"""Saved views for MLflow's UI, whose table of runs shows no metric until it is told to."""

import json
import time

LOWER_IS_BETTER = "average_rank_lower_is_better"

VIEWS = {
    "errors": (
        "Errors",
        "tags.stage = 'result'",
        [
            *("smaller_mae", "smaller_baseline_mae", "smaller_coverage"),
            *("e1_mae", "e1_baseline_mae", "e2_mae", "e2_baseline_mae", "e2_coverage"),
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
    """The experiment tags in which the UI keeps the entries of its Views menu."""
    now = int(time.time() * 1000)
    tags = {}
    for key, (title, search, metrics) in VIEWS.items():
        columns = ["tags.`model`", "tags.`predictor`", *(f"metrics.`{name}`" for name in metrics)]
        # Sorting by a metric also unfolds nested runs, which the UI otherwise hides in their parents.
        order = {"orderByKey": f"metrics.`{metrics[0]}`", "orderByAsc": True}
        state = {"searchFilter": search, "selectedColumns": columns, **order}
        view = {"name": title, "createdAt": now, "state": json.dumps(state)}
        tags[f"mlflow.sharedViewState.{key}"] = json.dumps(view)
    return tags
