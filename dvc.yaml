# Outputs `persist`, so that DVC does not delete them before a stage runs: each is replaced only
# once its successor is whole. Metrics are small, and stay in git.
# No command holds a task's name, which DVC would pass to the shell unquoted. A stage reads it from
# the DVC_STAGE variable.
stages:
  # Everything else waits for this, so that a mistake in params.yaml gets one clear message.
  check:
    cmd: python -m pipelines.check
    deps: [params.yaml, pipelines/check.py, pipelines/params.py]
    outs: [outputs/checked]

  prepare:
    foreach: ${tasks}
    do:
      cmd: python -m pipelines.prepare --dvc
      deps: [outputs/checked, perfpred, pipelines, "${item.scores}"]
      params: ["tasks.${key}"]
      outs:
        - outputs/tasks/${key}/scores.csv: &kept {persist: true}

  features:
    foreach: ${tasks}
    do:
      cmd: python -m pipelines.features --dvc
      deps: [perfpred, pipelines, data/profiles, "outputs/tasks/${key}/scores.csv"]
      params: ["tasks.${key}"]
      outs:
        - outputs/tasks/${key}/profile: *kept
        - outputs/tasks/${key}/languages.csv: *kept
        - outputs/tasks/${key}/pairs.csv: *kept

  tune:
    foreach: ${tasks}
    do:
      cmd: python -m pipelines.tune --dvc
      deps:
        - perfpred
        - pipelines
        - outputs/tasks/${key}/scores.csv
        - outputs/tasks/${key}/profile
      params: [seed, tune]
      outs:
        - outputs/tasks/${key}/settings.json: *kept
      metrics:
        - outputs/tasks/${key}/tuning.json: &in-git {persist: true, cache: false}
      plots:
        - outputs/tasks/${key}/trials.csv:
            {persist: true, template: scatter, x: number, y: mae, title: Error of each trial}

  train:
    foreach: ${tasks}
    do:
      cmd: python -m pipelines.train --dvc
      deps:
        - perfpred
        - pipelines
        - outputs/tasks/${key}/scores.csv
        - outputs/tasks/${key}/profile
        - outputs/tasks/${key}/settings.json
      params: [seed, train]
      outs:
        - outputs/tasks/${key}/predictor: *kept

  evaluate:
    foreach: ${tasks}
    do:
      cmd: python -m pipelines.evaluate --dvc
      deps:
        - perfpred
        - pipelines
        - outputs/tasks/${key}/scores.csv
        - outputs/tasks/${key}/profile
        - outputs/tasks/${key}/predictor
      params: [seed, tune, evaluate, "tasks.${key}"]
      outs:
        - outputs/tasks/${key}/predictions.csv: *kept
      metrics:
        - outputs/tasks/${key}/metrics.json: *in-git
      plots:
        - outputs/tasks/${key}/errors.csv:
            {persist: true, template: scatter, x: baseline_mae, y: mae, title: Error per language}

  rank:
    cmd: python -m pipelines.rank --dvc
    deps: [outputs/checked, perfpred, pipelines, "${rank.scores}"]
    params: [seed, rank]
    outs:
      - outputs/rank/ranking.csv: *kept
    metrics:
      - outputs/rank/metrics.json: *in-git

  # These need the network, or models, and take up to hours, so their results are in git.
  # To run one: `dvc unfreeze NAME && dvc repro -sf NAME && dvc freeze NAME`.
  collect:
    frozen: true
    cmd: python -m pipelines.collect
    deps: [data/collect.json, perfpred/collect, pipelines/collect.py]
    outs:
      - data/signals: *in-git
      - data/bundled/sib200-xlmr-pivots.csv: *in-git
      - data/bundled/sib200-xlmr-pivots.json: *in-git
      - data/bundled/sib200-xlmr-mixes.csv.gz: *in-git
      - data/bundled/sib200-xlmr-mixes.json: *in-git
      - data/bundled/sib200-mbert-pivots.csv: *in-git
      - data/bundled/sib200-mbert-pivots.json: *in-git
      - data/bundled/sib200-mbert-mixes.csv.gz: *in-git
      - data/bundled/sib200-mbert-mixes.json: *in-git
      - data/bundled/pos-xlmr-pivots.csv: *in-git
      - data/bundled/pos-xlmr-pivots.json: *in-git
      - data/bundled/pos-xlmr-mixes.csv.gz: *in-git
      - data/bundled/pos-xlmr-mixes.json: *in-git
      - data/bundled/pos-mbert-pivots.csv: *in-git
      - data/bundled/pos-mbert-pivots.json: *in-git
      - data/bundled/pos-mbert-mixes.csv.gz: *in-git
      - data/bundled/pos-mbert-mixes.json: *in-git
      - data/bundled/ner-xlmr-pivots.csv: *in-git
      - data/bundled/ner-xlmr-pivots.json: *in-git
      - data/bundled/ner-xlmr-mixes.csv.gz: *in-git
      - data/bundled/ner-xlmr-mixes.json: *in-git

  profiles:
    frozen: true
    cmd: python -m pipelines.profiles
    deps: [data/pretraining, data/signals, pipelines/profiles.py]
    outs:
      - perfpred/features/data: *in-git

  prior:
    frozen: true
    cmd: python -m pipelines.prior
    deps:
      - perfpred/features/data
      - perfpred/scores/catalogue.toml
      - perfpred/scores/catalogue-files.csv
      - pipelines/prior.py
    outs:
      - perfpred/prior/data: *in-git

  harness:
    frozen: true
    cmd: python -m pipelines.harness outputs/harness
    deps: [pipelines/harness.py]
    outs:
      - data/bundled/harness: *in-git
