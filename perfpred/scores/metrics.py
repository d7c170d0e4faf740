"""Recognise metrics by name, choose among them, and find the scale of their scores."""

import re
from collections.abc import Sequence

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


def words(name: str) -> list[str]:
    """The lower-case words of a header or a metric's name: `evalAcc (%)` has eval and acc."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())


def names_metric(name: str) -> bool:
    """Whether a header has the name of a metric in it."""
    return not (_HIGHER | _LOWER).isdisjoint(words(name))


def choose(metrics: Sequence[str], wanted: str | None) -> str:
    """The metric to read: the wanted one, else accuracy or the like, else the first."""
    spelled = {"_".join(words(metric)): metric for metric in reversed(metrics)}
    order = ["_".join(words(wanted)), *_PREFERRED] if wanted else _PREFERRED
    return next((spelled[name] for name in order if name in spelled), metrics[0])


def describe(rows: pd.DataFrame, options: Options) -> Metric:
    """The metric of one task's rows, but for its scale: from the options, the rows or its name."""
    first = rows.iloc[0]
    name = first["metric"] or options.metric or ""
    cost = not _LOWER.isdisjoint(words(name if name not in ("", "score") else first["task"]))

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


def find_scale(rows: pd.DataFrame, metric: Metric, options: Options) -> float:
    """What to divide the scores of one task in one file by. Scores that do not fit are refused."""
    stated = rows["scale"].dropna().iloc[:1].tolist() if "scale" in rows else []
    scale = options.scale or next(iter(stated), 0) or (_infer_scale(rows) if metric.bounded else 1)
    refuse(
        rows,
        metric.bounded & (rows["score"] > scale * (1 + 1e-9)),
        lambda row: (
            f"The score {row['score']:g} is above {scale:g}. Correct it, or give the --scale, or "
            "--unbounded for a metric with no upper limit."
        ),
    )
    return float(scale)


def _infer_scale(rows: pd.DataFrame) -> float:
    scores = rows["score"]
    large = (scores > 1 + 1e-9) | rows["percent"]
    small = ~large & (scores > 0)
    if not large.any():
        return 1
    # True percentages under 1 come with others just above it; stray fractions leave a gap.
    bridged = large.sum() >= max(3, len(rows) / 10) and scores[large].min() < 10
    if rows["percent"].any():
        odd = small
    elif large.sum() <= small.sum():
        odd = large & (not bridged)
    else:
        runs = scores.groupby([rows["model"], rows["mix"]])
        whole = (runs.transform("size") >= 3) & (runs.transform("max") <= 1)
        odd = small & whole & (runs.transform("min") > 0.1) & (not bridged)
    refuse(
        rows,
        odd,
        lambda row: (
            f"The score {row['score']:g} is not on the scale of the others. Make them all "
            "fractions or all percentages, or give --scale 100 if they are percentages."
        ),
    )
    return 100
