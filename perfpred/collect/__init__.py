"""Measure scores with a real encoder. Importing this needs neither torch nor transformers."""

from perfpred.collect.design import design_mixes
from perfpred.collect.finetune import FineTuning
from perfpred.collect.head import LinearHead
from perfpred.collect.runs import collect_scores
from perfpred.collect.saving import save_scores
from perfpred.collect.signals import EncoderSignals, measure_signals

__all__ = [
    "EncoderSignals",
    "FineTuning",
    "LinearHead",
    "collect_scores",
    "design_mixes",
    "measure_signals",
    "save_scores",
]
