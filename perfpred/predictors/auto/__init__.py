"""`auto`: three parts, blended and calibrated under the hold-out that matches each query.

- `completion` fills gaps from how runs, and how targets, vary together.
- `mixes` learns how each target responds to the amounts of data in a mix.
- `transfer` reaches languages that have no score, from those that resemble them.
"""

from perfpred.predictors.auto.predictor import Auto

__all__ = ["Auto"]
