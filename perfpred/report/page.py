"""Write a report as one HTML file that needs nothing else."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from perfpred.files import write_text
from perfpred.outputs import REPORT
from perfpred.planning import PivotRanking, Plan
from perfpred.predictors import ProfileSource
from perfpred.report import gallery, rank_plots
from perfpred.report.findings import Findings, gather
from perfpred.report.plan_plots import budget_curve
from perfpred.report.plot_data import common_scale, magnitude
from perfpred.report.text import direction
from perfpred.report.trust import KNOWN, NEW, SMALLER
from perfpred.scores import RUN, Source
from perfpred.scores.rows import counted

DPI = 170
MOST_DRAWN_MODELS = 20


class Picture(NamedTuple):
    """A figure as a page holds it."""

    address: str
    description: str
    inches: float


def write_report(
    scores: Source,
    out: str | Path,
    *,
    model: ProfileSource = None,
    predictor: str = "auto",
    targets: str | Sequence[str] | None = None,
    mix: str | Mapping[str, float] | None = None,
    threshold: float | None = None,
    budget: float | None = None,
    plan: Plan | PivotRanking | None = None,
    coverage: float = 0.9,
    seed: int = 0,
) -> Findings:
    """Write the page to `out`, and return what it says.

    `targets` are predicted besides the table's own languages, by default the most spoken ones that
    it lacks. `mix` and `threshold` are as in `predict`. A `budget` adds a plan for the targets on
    top of `mix`; a `plan` made with other options can be given instead.
    """
    REPORT.check(out, *(scores if isinstance(scores, list | tuple) else [scores]))
    findings = gather(
        scores,
        model=model,
        predictor=predictor,
        targets=targets,
        mix=mix,
        threshold=threshold,
        budget=budget,
        plan=plan,
        coverage=coverage,
        seed=seed,
    )
    with REPORT.write(out) as scratch:
        write_text(scratch, _render(findings))
    return findings


def _render(findings: Findings) -> str:
    table = findings.evaluation.table
    scale = common_scale(table)
    size = magnitude(table)
    digits = 1 if size >= 20 else 2 if size >= 3 else 3
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.tests["missing"] = lambda value: isinstance(value, float) and math.isnan(value)
    templates.filters |= {
        "counted": counted,
        "score": lambda value, more=0: f"{value:,.{digits + more}f}",
        "error": lambda value: f"{value:,.{digits + (value < size / 100)}f}",
        "amount": "{:,.10g}".format,
        "percent": "{:.0%}".format,
    }
    return templates.get_template("page.html.jinja").render(
        found=findings,
        table=table,
        signature=findings.evaluation.signature,
        situations=dict.fromkeys([SMALLER, KNOWN, NEW, *(t.languages for t in findings.trust)]),
        unit=" points" if scale == 100 else "",
        direction=direction(table),
        one_scale=all(metric.scale == scale for metric in table.metrics.values()),
        pictures={name: _embed(figure) for name, figure in _figures(findings).items()},
        listing=_listing(findings, digits),
    )


def _figures(findings: Findings) -> dict[str, Figure]:
    evaluation = findings.evaluation
    figures = gallery.heat_maps(evaluation.table, evaluation.profile, "family")
    figures |= gallery.predictor_pictures(evaluation, findings.importances)
    if findings.ranking and len(findings.ranking.overall) <= MOST_DRAWN_MODELS:
        figures["ranking"] = rank_plots.critical_difference(findings.ranking)
    if isinstance(findings.plan, Plan) and len(findings.plan.curve) > 1:
        figures["budget"] = budget_curve(findings.plan)
    return figures


def _embed(figure: Figure) -> Picture:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DPI, metadata={"Software": None})
    address = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    words = filter(None, [figure.get_suptitle(), figure.get_supxlabel().replace("\n", " ")])
    return Picture(address, ". ".join(words), figure.get_figwidth())


def _listing(findings: Findings, digits: int) -> dict[str, Any]:
    """The scores for the page's script: the languages once, and each run's rows in their order."""
    scores, metrics = findings.scores.round(6), findings.evaluation.table.metrics
    runs = []
    for (model, task, mix), own in scores.groupby(RUN, sort=False):
        records = own.drop(columns=[*RUN, "target", "name", "measured"]).to_dict("records")
        rows = [{name: value for name, value in row.items() if pd.notna(value)} for row in records]
        title = " · ".join(
            filter(None, [model, task, mix and f"fine-tuned on {mix.replace(',', ', ')}"])
        )
        metric = metrics[task]
        about = {"metric": f"{metric.name}, {metric.direction}", "higher": metric.higher_is_better}
        runs.append({"title": title, **about, "rows": rows})
    return {
        "digits": digits,
        "threshold": findings.threshold,
        "languages": scores[["name", "target"]].head(len(rows)).to_numpy().tolist(),
        "runs": runs,
    }
