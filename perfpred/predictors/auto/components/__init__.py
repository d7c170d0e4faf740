"""The components of `auto`, one per file."""

from perfpred.predictors.auto.component import Component
from perfpred.predictors.auto.components.additive import Additive
from perfpred.predictors.auto.components.completion import Completion
from perfpred.predictors.auto.components.few_scores import FewScores
from perfpred.predictors.auto.components.mixes import MixResponse
from perfpred.predictors.auto.components.neighbours import Neighbours
from perfpred.predictors.auto.components.transfer import Transfer

COMPONENTS: list[type[Component]] = [
    Completion,
    Neighbours,
    FewScores,
    MixResponse,
    Transfer,
    Additive,
]
"""Of those that serve a query, the first that gives a standard deviation gives the blend's."""
