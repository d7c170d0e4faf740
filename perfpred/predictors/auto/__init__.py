"""`auto`: components, blended and calibrated under the hold-out that matches each query.

`docs/method.md` has the equations that the code cites by number.

- `components/` lists the ways to estimate a cell, and `component` is their interface.
- `data` is what they learn from, and `hyperpriors` what they assume.
- `inner_cv` holds scores out, and `blend` weighs the components on those.
- `gaussian` is the Gaussian process; `languages` applies it to `signals` and `similarity`.
"""

from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.auto.predictor import Auto

__all__ = ["Auto", "Hyperpriors"]
