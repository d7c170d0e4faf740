"""The descriptions that MLflow's UI shows at the top of a run's page, in Markdown."""

import re
from collections.abc import Mapping, Sequence

import mlflow
import pandas as pd

from perfpred.evaluation import Evaluation
lazy from perfpred.report.error_plots import question

REPORT = "report.html"


def link(text: str, run_id: str, artifact: str = "") -> str:
    """A link to a run of the active experiment, or to one of its files, on whichever server."""
    experiment = mlflow.active_run().info.experiment_id
    place = f"/artifacts/{artifact}" * bool(artifact)
    return f"[{_plain(text)}](#/experiments/{experiment}/runs/{run_id}{place})"


def set_note(*parts: str) -> None:
    """Describe the active run in these paragraphs, leaving out any past MLflow's limit."""
    kept: list[str] = []
    for part in filter(None, parts):
        if len("\n\n".join([*kept, part])) > mlflow.utils.validation.MAX_TAG_VAL_LENGTH - 100:
            kept.append("The rest is too long to show here; see the artifacts.")
            break
        kept.append(part)
    mlflow.set_tag("mlflow.note.content", "\n\n".join(kept))


def links(lead: str, found: Mapping[str, tuple[str, str]]) -> str:
    """A line of links, from each one's text to its run and its file, if any."""
    return f"{lead}: " + " · ".join(link(text, *place) for text, place in found.items())


def headline(evaluations: Sequence[Evaluation], predictor: str) -> str:
    """A predictor's errors in a sentence, as the UI folds all but a description's top."""
    results = pd.concat(_results(evaluation) for evaluation in evaluations)
    own = results[results["predictor"] == predictor].groupby("held out", sort=False)
    means = own[["mae", "baseline_mae"]].mean()[own.size() == len(evaluations)].head(3)
    parts = [f"**{mae:.3f}** for {what} ({base:.3f})" for what, mae, base in means.itertuples()]
    lead = f"`{predictor}`'s error on 0-1, with that of guessing the mean in brackets"
    return f"{lead}: {', '.join(parts)}." * bool(parts)


def errors(evaluations: Sequence[Evaluation], predictors: Sequence[str] = ()) -> str:
    """A table of these predictors' held-out errors, or of all, with the lowest in bold."""
    rows = []
    for evaluation in evaluations:
        results, nominal = _results(evaluation), evaluation.signature["coverage"]
        results = results[results["predictor"].isin(predictors or results["predictor"])]
        for (what, protocol), own in results.groupby(["held out", "protocol"], sort=False):
            own = own.set_index("predictor")
            row = {"scores": _plain(evaluation.table.name)} if len(evaluations) > 1 else {}
            row["held out"] = f"{what} (`{protocol}`)"
            for name, error in own["mae"].items():
                row[name] = f"**{error:.4f}**" if error == own["mae"].min() else f"{error:.4f}"
            for name, held in own["coverage"].dropna().items():
                row[f"in {name}'s {nominal:.0%} intervals"] = f"{held:.0%}"
            rows.append(row)
    # The UI draws a table with no space between its columns.
    table = (pd.DataFrame(rows).fillna("") + "&emsp;").add_suffix("&emsp;")
    return table.to_markdown(index=False, disable_numparse=True)


def _results(evaluation: Evaluation) -> pd.DataFrame:
    """Its results, those of `smaller` first, with what was `held out` in words."""
    results = evaluation.results
    results = results.assign(**{"held out": results["protocol"].map(question)})
    return results.sort_values(
        "protocol", key=lambda p: ~p.str.startswith("smaller"), kind="stable"
    )


def _plain(text: str) -> str:
    """A user's text, which Markdown then leaves as it is."""
    return re.sub(r"[^\w ./,-]|_", lambda found: f"&#{ord(found[0])};", text)
