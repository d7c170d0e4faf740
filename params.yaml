# The settings of `mlflow run` and `dvc repro`; docs/platform.md describes each one.
seed: 0

# To add a table, add an entry. Only `scores` is required.
tasks:
  xlmr-pivots:
    scores: data/bundled/sib200-xlmr-pivots.csv
    model: xlmr
    protocols: ["e1:5", "e2:5"]

# What `mlflow run` works on when no task is given: `evaluate` takes all, the others the first.
default: [xlmr-pivots]

evaluate:
  predictors: [auto, paper, mean]
  coverage: 0.9
