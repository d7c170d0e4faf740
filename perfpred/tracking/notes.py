"""The descriptions that MLflow's UI shows at the top of a run's page, in Markdown."""

import re
from collections.abc import Mapping, Sequence

import mlflow
import pandas as pd

from perfpred.evaluation import Evaluation
from perfpred.report.error_plots import question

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


def errors(evaluations: Sequence[Evaluation], predictors: Sequence[str] = ()) -> str:
    """A table of held-out errors, with `smaller` first and the best predictor in bold."""
    rows = []
    for evaluation in evaluations:
        protocols = evaluation.results.groupby("protocol", sort=False)
        for protocol, own in sorted(protocols, key=lambda pair: not pair[0].startswith("smaller")):
            own = own[own["predictor"].isin(predictors or own["predictor"])].set_index("predictor")
            row = {"scores": _plain(evaluation.table.name)} if len(evaluations) > 1 else {}
            row["held out"] = f"{question(protocol)} (`{protocol}`)"
            for name, error in own["mae"].items():
                row[name] = f"**{error:.4f}**" if error == own["mae"].min() else f"{error:.4f}"
            for name, held in own["coverage"].dropna().items():
                row[f"{name}'s {evaluation.signature['coverage']:.0%} intervals held"] = (
                    f"{held:.0%}"
                )
            rows.append(row)
    table = pd.DataFrame(rows).fillna("").to_markdown(index=False, disable_numparse=True)
    return f"Mean absolute errors as in the metrics: on 0-1, and lower is better.\n\n{table}"


def _plain(text: str) -> str:
    """A user's text, which Markdown then leaves as it is."""
    return re.sub(r"[^\w ./,-]|_", lambda found: f"&#{ord(found[0])};", text)
