"""Write a report as one HTML file that needs nothing else."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from perfpred.files import write_text
from perfpred.outputs import REPORT
from perfpred.planning import PivotRanking, Plan
from perfpred.predictors import ProfileSource, TrainedPredictor
from perfpred.predictors.basis import Kind
from perfpred.report import gallery, rank_plots, search
from perfpred.report.answer import VERDICTS
from perfpred.report.embedding import Picture, embed
from perfpred.report.findings import Findings, gather
from perfpred.report.plan_plots import budget_curve
from perfpred.report.text import direction
from perfpred.report.trust import SMALLER, UNLIKE
from perfpred.report.units import units_of
from perfpred.scores import RUN, Source
from perfpred.scores.rows import counted, listed
from perfpred.version import __version__

MOST_DRAWN_MODELS = 20

_EXPLAINED = [Kind.NEW_MIX, Kind.NEW_PIVOT, Kind.NEW_LANGUAGE]
"""The kinds of prediction that rest on the features whose importances a predictor gives."""

_OTHER_OPTION = re.compile(
    r"(?<![\w-])--(?!(?:mix|budget|model|only-model|only-task)(?![\w-]))[a-z]"
)
"""An option that the notes of a plan or a ranking may advise, and `report` does not have."""


def write_report(
    scores: Source | TrainedPredictor,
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
    top of `mix`; a `plan` made with other options can be given instead. A trained predictor in
    place of `scores` is reported on as it is.
    """
    read = scores.table if isinstance(scores, TrainedPredictor) else scores
    REPORT.check(out, *(read if isinstance(read, list | tuple) else [read]))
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
    table = findings.trained.table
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
        "listed": listed,
        "own_advice": _own_advice,
        "amount": "{:,.10g}".format,
        "percent": "{:.0%}".format,
    }
    listing = _listing(findings)
    return templates.get_template("page.html.jinja").render(
        found=findings,
        table=table,
        predictor=findings.trained.predictor,
        version=__version__,
        units=units_of(table),
        verdicts=VERDICTS,
        SMALLER=SMALLER,
        UNLIKE=UNLIKE,
        direction=direction(table),
        importances=_importances(findings),
        pictures=_pictures(findings),
        listing=listing,
    )


def _own_advice(text: str) -> str:
    """The text, without the sentences and asides that advise another command's options."""
    text = re.sub(r" \([^()]*\)", lambda m: "" if _OTHER_OPTION.search(m[0]) else m[0], text)
    return " ".join(s for s in re.split(r"(?<=\.) ", text) if not _OTHER_OPTION.search(s))


def _importances(findings: Findings) -> pd.Series:
    """Each group's share, if features are behind any prediction on the page."""
    if not any(
        each.rows["kind"].isin(_EXPLAINED).any() for each in findings.trust if each.backtest
    ):
        return pd.Series()
    shares = findings.trained.importances().groupby("group")["importance"].sum()
    return shares[shares >= 0.005].sort_values(ascending=False)


def _pictures(findings: Findings) -> dict[str, Picture]:
    figures = gallery.heat_maps(findings.trained.table, findings.trained.profile, "family")
    if findings.ranking and len(findings.ranking.overall) <= MOST_DRAWN_MODELS:
        figures["ranking"] = rank_plots.critical_difference(findings.ranking)
    if isinstance(findings.plan, Plan) and len(findings.plan.curve) > 1:
        figures["budget"] = budget_curve(findings.plan)
    return {name: embed(figure, narrow=name == "budget") for name, figure in figures.items()}


def _listing(findings: Findings) -> dict[str, Any]:
    """The scores for the page's script: a list per column, run after run, of every language."""
    scores, table = findings.scores, findings.trained.table
    languages, units = scores.drop_duplicates("key"), units_of(table)
    spans = scores[["score", "lower", "upper"]]
    lows, highs = (
        spans.min(axis=1).groupby(scores["task"]),
        spans.max(axis=1).groupby(scores["task"]),
    )
    lows, highs, tasks = lows.min(), highs.max(), {}
    for task in lows.index:
        alike, metric = lows.index.intersection(units[task].tasks), table.metrics[task]
        ends = [lows[alike].min(), highs[alike].max(), findings.threshold]
        tasks[task] = {
            "low": min(end for end in ends if end is not None),
            "high": max(end for end in ends if end is not None),
            "digits": units[task].digits,
            "sign": -1 if metric.higher_is_better is False else 1,
            "metric": f"{metric.name}, {metric.direction}",
        }
    columns: dict[str, Any] = {}
    for name in scores.columns.intersection(["score", "lower", "upper", "probability"]):
        columns[name] = scores[name].round(6).astype(object).where(scores[name].notna(), None)
    columns["measured"] = scores["measured"].astype(int)
    columns["basis"], bases = pd.factorize(scores["basis"])
    if "verdict" in scores:
        columns["verdict"] = pd.Index(VERDICTS).get_indexer(scores["verdict"])
    names = languages[["name", "target"]].to_numpy().tolist()
    return {
        "threshold": findings.threshold,
        "verdicts": list(VERDICTS.values()),
        "bases": list(bases),
        "tasks": list(tasks.items()),
        "runs": scores[RUN].iloc[:: len(languages)].to_numpy().tolist(),
        "languages": [
            a + b for a, b in zip(names, search.spellings(languages["key"]), strict=True)
        ],
        "columns": {name: column.tolist() for name, column in columns.items()},
    }
