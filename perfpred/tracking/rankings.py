"""Record a ranking: one run for the whole, and a nested one per model."""

import mlflow

from perfpred.ranking import Ranking
from perfpred.report.rank_plots import save_plots
from perfpred.tracking.runs import (
    artifact,
    current_run,
    log_frame,
    log_metrics,
    log_params,
    open_run,
)
from perfpred.tracking.views import LOWER_IS_BETTER


def log_ranking(ranking: Ranking) -> None:
    """Log a ranking's tables and plots in the active run, or in a new one.

    Each model gets a nested run, so that the UI sorts and charts the models by their rank.
    """
    with current_run("rank", "models"):
        mlflow.set_tags({"data_hash": ranking.data, "mlflow.note.content": ranking.verdict})
        log_params(
            {name: getattr(ranking, name) for name in ("ties", "weigh", "confidence", "seed")}
        )
        tested = {"friedman_p": ranking.friedman.p_value} if ranking.friedman else {}
        log_metrics({"observations": ranking.observations, **tested})
        for name in ("overall", "by_language", "by_group", "pairs", "cells"):
            log_frame(getattr(ranking, name), f"{name}.csv")
        with artifact("pictures") as folder:
            save_plots(ranking, folder)
        for row in ranking.overall.itertuples():
            with open_run(row.model, stage="ranked model", model=row.model):
                bounds = {"rank_interval_from": row.lower, "rank_interval_to": row.upper}
                log_metrics({LOWER_IS_BETTER: row.average_rank, "place": row.place, **bounds})
