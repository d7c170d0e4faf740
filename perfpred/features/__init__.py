"""What is known about languages, and about a model in each of them, before any score is seen.

Every function takes sequences of language keys, and gives NaN for what is not known.
"""

from perfpred.features.builtin import (
    builtin_name,
    describes,
    is_profile,
    load_profile,
    model_profile,
    model_profiles,
    profile_names,
)
from perfpred.features.facts import (
    family_similarity,
    geographic_distance,
    language_facts,
    syntax_distance,
    typology_vectors,
)
from perfpred.features.profile import Profile
lazy from perfpred.collect.profiles import build_profile

__all__ = [
    "Profile",
    "build_profile",
    "builtin_name",
    "describes",
    "family_similarity",
    "geographic_distance",
    "is_profile",
    "language_facts",
    "load_profile",
    "model_profile",
    "model_profiles",
    "profile_names",
    "syntax_distance",
    "typology_vectors",
]
