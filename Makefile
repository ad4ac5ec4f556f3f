PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

NODE_PACKAGES := three@0.188.0 gltf-validator@2.0.0-dev.3.10 x_ite@15.0.1
BPY := bpy==5.0.1
BLENDER := $(CURDIR)/.tools/blender/bin/python

.PHONY: help demo test lint bench blender

help:  ## List the tasks
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/make \1\t\2/p' Makefile

demo: $(VENV)/.render  ## Run the main job on generated clips, into demo/
	$(BIN)/motiondb demo -o demo

test: lint $(VENV)/.render $(VENV)/.speech .tools/node/.ready  ## Lint, then run the tests (on real capture too if MOTIONDB_MOCAP names it)
	[ ! -f .tools/blender/.ready ] || export MOTIONDB_BLENDER="$${MOTIONDB_BLENDER:-$(BLENDER)}"; \
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.dev  ## Run ruff, mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy docs
	PYTHONPATH=preprocessing:datasets:cli $(BIN)/lint-imports

bench:  ## Measure speed and quality beside their targets; ARGS="--quick --json" for a short run as JSON
	@$(MAKE) --no-print-directory $(VENV)/.bench $(VENV)/.render >&2
	@$(BIN)/python -m benchmarks $(ARGS)

blender: .tools/blender/.ready  ## Install Blender's Python module, for FBX, into .tools/
	@echo 'For FBX: export MOTIONDB_BLENDER="$(BLENDER)"'

# Without these, the tests that need them skip and say why.
.tools/node/.ready: Makefile
	@mkdir -p $(@D)
	@if command -v npm >/dev/null && npm install --prefix $(@D) --no-save --no-package-lock \
		--ignore-scripts --no-audit --no-fund --loglevel error $(NODE_PACKAGES); then touch $@; \
	else echo "npm is missing or failed, so three.js, X_ITE and the glTF validator are not installed."; fi

# In an environment of its own, as it needs an older numpy than motiondb does.
.tools/blender/.ready: Makefile
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11) and "$(BPY) is only for Python 3.11. Name one: make blender PYTHON=python3.11")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet '$(BPY)'
	@touch $@

$(VENV)/.core: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "motiondb needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -e .
	@touch $@

# Without these, `render` draws a stick figure and espeak-ng speaks. Their tests skip and say why.
$(VENV)/.render $(VENV)/.speech: $(VENV)/.%: $(VENV)/.core
	@if $(BIN)/python -m pip install --quiet -e '.[$*]'; then touch $@; \
	else echo "The extra '$*' could not be installed."; fi

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.core
	$(BIN)/python -m pip install --quiet -e '.[$*]'
	@touch $@
