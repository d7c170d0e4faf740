# `make run` and `make test` do all their own set-up, in .venv.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
INSTALLED := .venv/.installed

export PATH := $(VENV)/bin:$(PATH)
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=

.PHONY: run test

run: $(INSTALLED)
	.venv/bin/mlflow run . -e evaluate

test: $(INSTALLED)
	.venv/bin/python -m pytest

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "perfpred needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml $(wildcard constraints.txt) | .venv/bin/pip
	.venv/bin/python -m pip install -q -e '.[test]' $(addprefix -c ,$(wildcard constraints.txt))
	touch $@
