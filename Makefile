PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint requirements.lock
TORCH := $(shell grep '^torch==' requirements.lock | cut -d' ' -f1)

TYPES := $(wildcard ngramdb/*/*.pxd)
KERNEL := $(TYPES) $(TYPES:.pxd=.py) setup.py

UNCOMPILED := build/uncompiled
MODEL_TESTS := against_lmplz completing correcting counting generating_prose index learning logprob mixing predicting searching_properties

.PHONY: demo test test-uncompiled lint bench lock docs browser kernel

demo: $(VENV)/demo.installed
	$(BIN)/ngramdb demo
	@echo
	@echo "To go on, activate the environment:"
	@echo "source $(BIN)/activate"

test: $(VENV)/test.installed browser
	$(BIN)/pytest
	@$(MAKE) --no-print-directory test-uncompiled

# The model's tests again, on a copy of the source that has no compiled module.
test-uncompiled: $(VENV)/test.installed
	rm -rf $(UNCOMPILED) && mkdir -p $(UNCOMPILED)
	tar -c --exclude '*.so' --exclude __pycache__ ngramdb ingest migrations tests pyproject.toml | tar -x -C $(UNCOMPILED)
	cd $(UNCOMPILED) && export PYTHONPATH="$$PWD" \
		&& $(abspath $(BIN))/python -c "import ngramdb.kernel as kernel; assert not kernel.is_compiled()" \
		&& $(abspath $(BIN))/python -m pytest -m "not large" $(MODEL_TESTS:%=tests/test_%.py)

lint: $(VENV)/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# docs/benchmarks.md says what CORPORA holds, and how to get the peers.
bench: $(VENV)/bench.installed
	@test -n "$(CORPORA)" || { echo "usage: make bench CORPORA=FOLDER [TOPICS=...] [KENLM_BIN=FOLDER]"; exit 2; }
	$(BIN)/python -m tests.benchmarks $(TOPICS) --corpora "$(CORPORA)"

# Compiles what has changed, sooner than installing again does.
kernel:
	$(BIN)/python setup.py --quiet build_ext --inplace

docs: $(VENV)/demo.installed
	$(BIN)/python -m tests.reference > docs/cli.md

# PyTorch's GPU libraries are left out, as the build installed below needs none.
lock: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-header --no-annotate --output-file requirements.lock > /dev/null
	grep -vE '^(nvidia|cuda|triton)' requirements.lock > requirements.new && mv requirements.new requirements.lock

browser: $(VENV)/test.installed
	@command -v chromium > /dev/null || { [ "$$(id -u)" = 0 ] && command -v apt-get > /dev/null \
		&& apt-get update -qq && apt-get install -y -qq chromium; } || $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/demo.installed: pyproject.toml requirements.lock $(KERNEL) | $(BIN)/python
	$(PIP) --editable ".[demo]"
	@touch $@

# The CPU build of PyTorch: from where pip already looks if it is there, else from PyTorch's own index.
$(VENV)/torch.installed: requirements.lock | $(BIN)/python
	$(PIP) "$(TORCH)+cpu" 2> /dev/null || $(PIP) "$(TORCH)" --extra-index-url https://download.pytorch.org/whl/cpu
	@touch $@

$(VENV)/test.installed $(VENV)/bench.installed: $(VENV)/%.installed: pyproject.toml $(KERNEL) $(VENV)/torch.installed
	$(PIP) --editable ".[demo,documents,plot,semantic,cluster,$*]"
	@touch $@
