"""The logistic function, without the import of SciPy that a saved predictor is spared."""

import numpy as np
import numpy.typing as npt


def expit(values: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    """1 / (1 + exp(-values)), in a form that cannot overflow."""
    return 0.5 + np.tanh(values / 2) / 2
