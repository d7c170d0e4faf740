"""The code of a logged model. MLflow copies this file into it, and runs the file to load it."""

from typing import Any

import mlflow
import pandas as pd

from perfpred.errors import InputError
from perfpred.predictors import load


class Served(mlflow.pyfunc.PythonModel):
    """Answers queries in the long form, as `perfpred predict --queries` does."""

    def load_context(self, context: Any) -> None:
        self.trained = load(context.artifacts["predictor"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        try:
            return self.trained.predict_queries(model_input, **params or {})
        except InputError as error:
            # The scoring server answers this with status 400 and the message alone.
            raise mlflow.MlflowException.invalid_parameter_value(str(error)) from error


mlflow.models.set_model(Served())
