"""One thin module per stage, run by `mlflow run` and by `dvc repro`."""
