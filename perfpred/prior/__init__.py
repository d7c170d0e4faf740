"""What public tables teach about the languages that a user's table lacks.

- `library` reads those tables, and `fitting` learns from them.
- `levels` has how well models serve each language, and `curves` how scores fall with that.
- `posterior` conditions both on one run's scores, and `extrapolation` does so for any metric.
- `recognition` tells whether a table is one of the library's, and `fitted` loads what is shipped.
"""

from perfpred.prior.covariates import of_mixes
from perfpred.prior.extrapolation import Extrapolation
from perfpred.prior.fitted import Prior, load_prior, prior_hash, recognise, sources, usual_targets

__all__ = [
    "Extrapolation",
    "Prior",
    "load_prior",
    "of_mixes",
    "prior_hash",
    "recognise",
    "sources",
    "usual_targets",
]
