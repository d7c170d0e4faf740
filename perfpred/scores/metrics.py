"""Recognise metrics by name, choose among them, and find the scale of their scores."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from perfpred.scores.options import Options
from perfpred.scores.rows import refuse
from perfpred.scores.table import Metric

_PREFERRED = ["acc", "accuracy", "exact_match", "em", "f1", "acc_norm"]
_HIGHER = {"score", "acc", "accuracy", "em", "f1", "bleu", "spbleu", "sacrebleu", "chrf", "comet"}
_HIGHER |= {"rouge", "rouge1", "rouge2", "rougel", "las", "uas", "mcc", "auc", "mrr", "ndcg"}
_HIGHER |= {"precision", "recall", "exact", "bertscore", "meteor", "bleurt", "spearman", "pearson"}
_LOWER = {"ter", "wer", "cer", "perplexity", "ppl", "loss", "nll", "bpb", "bpc", "bits", "error"}
_LOWER |= {"mae", "mse", "rmse", "metricx", "brier"}
_RATES = {"ter", "wer", "cer", "error"}
# In a title or a file's name, `loss` and `error` are as likely to be about something else.
_COSTS = {"ter", "wer", "cer", "perplexity", "ppl", "bpb", "bpc", "rmse", "metricx"}
_SAYS_LOWER = re.compile(r"\u2193|lower is better", re.IGNORECASE)
_ONE = 1 + 1e-9


def words(name: str) -> list[str]:
    """The lower-case words of a header or a metric's name: `evalAcc (%)` has eval and acc."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())


def names_metric(name: str) -> bool:
    """Whether a header has the name of a metric in it."""
    return not (_HIGHER | _LOWER).isdisjoint(words(name))


def cost_in(title: str) -> str:
    """The metric, better when lower, that a title names to the exclusion of others; or empty."""
    if not (_HIGHER - {"score"}).isdisjoint(words(title)):
        return ""
    named = [word for word in words(title) if word in _COSTS]
    return named[0] if named else "score (lower is better)" if _SAYS_LOWER.search(title) else ""


def is_named(metric: str, name: str) -> bool:
    """Whether `name` names a metric, however it is spaced, with or without a harness's filter."""
    return words(name.removesuffix(",none")) in (words(metric), words(metric.partition(",")[0]))


def choose(metrics: Sequence[str], wanted: str | None) -> str:
    """The metric to read: the wanted one, else accuracy or the like, else the first."""
    order = [wanted, *_PREFERRED] if wanted else _PREFERRED
    return next((m for name in order for m in metrics if is_named(m, name)), metrics[0])


def describe(rows: pd.DataFrame, options: Options) -> Metric:
    """The metric of one task's rows, but for its scale: from the options, the rows or its name."""
    first = rows.iloc[0]
    name = first["metric"] or options.metric or ""
    telling = name if name not in ("", "score") else first["task"]
    cost = not _LOWER.isdisjoint(words(telling)) or bool(_SAYS_LOWER.search(telling))

    def setting(option: str) -> bool:
        stated = rows[option].dropna().iloc[:1].tolist() if option in rows else []
        return next(bool(v) for v in (getattr(options, option), *stated, not cost) if v is not None)

    chances = rows["chance"].dropna().unique() if "chance" in rows else []
    return Metric(
        name=name or "score",
        higher_is_better=setting("higher_is_better"),
        bounded=setting("bounded"),
        chance=float(chances[0]) if len(chances) == 1 else None,
    )


def find_scales(rows: pd.DataFrame, metrics: Mapping[str, Metric], options: Options) -> pd.Series:
    """What to divide each score by: as stated, or else 1 or 100 for each task and file."""
    scores = rows["score"]
    stated = pd.Series(options.scale or rows.get("scale", np.nan), rows.index, dtype=float)
    stated = stated.where(stated > 0)
    bounded = rows["task"].isin([task for task, metric in metrics.items() if metric.bounded])
    rates = [
        task for task, metric in metrics.items() if _RATES & {*words(metric.name), *words(task)}
    ]
    # An error rate can pass 1 as a fraction, but not by far.
    large = scores > np.where(bounded, _ONE, np.where(rows["task"].isin(rates), 3, np.inf))
    large |= rows["percent"]
    in_percent = large.groupby([rows["task"], rows["file"]]).transform("any") & stated.isna()
    for _, part in rows.assign(large=large)[in_percent & bounded].groupby(["task", "file"]):
        refuse(
            part,
            _off_scale(part),
            lambda row: (
                f"The score {row['score']:g} is not on the scale of the others. Make them all "
                "fractions or all percentages, or give --scale 100 if they are percentages."
            ),
        )
    scales = stated.fillna(1.0).mask(in_percent, 100.0)
    refuse(
        rows,
        bounded & (scores > scales * _ONE),
        lambda row: (
            f"The score {row['score']:g} is above {scales[row.name]:g}. Correct it, or give the "
            "--scale, or --unbounded for a metric with no upper limit."
        ),
    )
    return scales


def _off_scale(rows: pd.DataFrame) -> pd.Series:
    """Of scores that are not all fractions, those that do not fit the rest."""
    scores, large = rows["score"], rows["large"]
    small = ~large & (scores > 0)
    if rows["percent"].any():
        return small
    # True percentages under 1 come with others just above it; stray fractions leave a gap.
    bridged = large.sum() >= max(3, len(rows) / 10) and scores[large].min() < 10
    if not small.any():
        return small
    cells = scores.groupby([rows["model"], rows["mix"], rows["target"]])
    if (unlike_repeats := small & (scores > 0.1) & (cells.transform("max") > 50 * scores)).any():
        return unlike_repeats
    if bridged:
        return small & False
    if large.sum() <= small.sum():
        return large
    runs = scores.groupby([rows["model"], rows["mix"]])
    return (
        (runs.transform("size") >= 3) & runs.transform("min").gt(0.1) & runs.transform("max").le(1)
    )
