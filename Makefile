PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: help demo test lint bench

help:  ## List the tasks
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/make \1\t\2/p' Makefile

demo: $(VENV)/.core  ## Run the main job on generated clips, into demo/
	$(BIN)/motiondb demo -o demo

test: lint  ## Lint, then run the tests (on real capture too if MOTIONDB_MOCAP names it)
	$(BIN)/pytest

lint: $(VENV)/.dev  ## Run ruff, mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=preprocessing:datasets:cli $(BIN)/lint-imports

bench: $(VENV)/.bench  ## Measure speed beside pybvh (on real capture if MOTIONDB_MOCAP names it)
	$(BIN)/python -m benchmarks

$(VENV)/.core: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "motiondb needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -e .
	@touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.core
	$(BIN)/python -m pip install --quiet -e '.[$*]'
	@touch $@
