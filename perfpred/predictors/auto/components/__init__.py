"""The components of `auto`, one per file."""

from pkgutil import resolve_name

from perfpred.predictors.auto.component import Component

_LISTED = [
    "effects:Effects",
    "like_models:LikeModels",
    "like_languages:LikeLanguages",
    "completion:Completion",
    "neighbours:Neighbours",
    "few_scores:FewScores",
    "mixes:MixResponse",
    "curves:LearningCurves",
    "transfer:Transfer",
    "additive:Additive",
]
"""Of those that serve a query, the first that gives a standard deviation gives the blend's."""

COMPONENTS: list[type[Component]] = [resolve_name(f"{__name__}.{name}") for name in _LISTED]
