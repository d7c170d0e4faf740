# The settings of `mlflow run` and `dvc repro`; docs/platform.md describes each one.
seed: 0

# To add a table, add an entry. Only `scores` is required.
tasks:
  xlmr-mixes:
    scores: data/bundled/sib200-xlmr-mixes.csv.gz
    model: xlmr
    protocols: ["e1:3", "e2:3", smaller]
  xlmr-pivots:
    scores: data/bundled/sib200-xlmr-pivots.csv
    model: xlmr
    protocols: ["e1:5", "e2:5", smaller, "language-known:0", "language-known:1", "language-known:5"]
  mbert-pivots:
    scores: data/bundled/sib200-mbert-pivots.csv
    model: mbert
    protocols: ["e1:5", "e2:5", smaller]
  ner-pivots:
    scores: data/bundled/ner-xlmr-pivots.csv
    model: xlmr
    protocols: ["e1:3", "e2:3", smaller]

# What `mlflow run` works on when no task is given: `evaluate` takes all, the others the first.
default: [xlmr-pivots, mbert-pivots]

tune:
  protocol: e1
  trials: 8
  time_limit: 600
  folds: 2
  outer_folds: 2
  rows: 500
  space:
    pivot_features: [none, all, data-only]
    learning_rate: {low: 0.03, high: 0.3, log: true}
    max_depth: {low: 2, high: 10}
    n_estimators: {low: 50, high: 200, log: true}
    min_child_weight: {low: 1, high: 20, log: true}
    subsample: {low: 0.5, high: 1}
    colsample_bytree: {low: 0.5, high: 1}

train:
  predictor: auto

# The first predictor's errors are those of the run itself; each also gets a nested run.
evaluate:
  predictors: [auto, paper, mean]
  coverage: 0.9

rank:
  scores: data/bundled/harness
  ties: average
  weigh: tasks

predict:
  targets: [sw, yo, te, qu]

# These two take the options of the `perfpred` commands of the same names.
plan:
  targets: [sw, yo, te]
  budget: 1000
next:
  k: 5 # or `runs: 5` with targets and a budget, for mixes to train

# Where the work runs. No result depends on it, so DVC does not record it.
machines:
  scheduler: # tcp://HOST:8786 sends the folds to Dask
  studies: cache # or postgresql://USER@HOST/DATABASE, with the password in PGPASSWORD
