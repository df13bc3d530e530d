# The first of these that is Python 3.11 to 3.13 makes .venv. Argilla's pinned packages have no wheels for 3.14.
PYTHON ?= python3.11 python3.12 python3.13 python3 python
IS_SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] < (3, 14))'
BIN := .venv/bin

.PHONY: demo test test-fast lint cpu-torch
.NOTPARALLEL:

demo: .venv/installed
	$(BIN)/workspace demo
	$(BIN)/workspace serve

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

# With no server, browser, model or public data.
test-fast: .venv/installed-dev
	$(BIN)/pytest -n 2 -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

# Its own dependencies come later, from PyPI.
cpu-torch: | $(BIN)/python
	$(BIN)/pip install --no-deps -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu

define install
@$(BIN)/python $(IS_SUPPORTED) || { echo ".venv is not Python 3.11 to 3.13. Remove it and run make again." >&2; exit 1; }
@$(BIN)/pip show --quiet torch 2>/dev/null || echo "On Linux this downloads 3 GB, mostly CUDA. Without a GPU, stop it and run 'make cpu-torch' first."
$(BIN)/pip install -c constraints.txt -e $(1)
endef

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,.)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,'.[dev]')
	touch $@ .venv/installed

$(BIN)/python:
	@for python in $(PYTHON); do \
		if $$python $(IS_SUPPORTED) 2>/dev/null; then echo "$$python -m venv .venv"; exec $$python -m venv .venv; fi; \
	done; \
	echo "This needs Python 3.11 to 3.13, and found none as: $(PYTHON). Install one, or run make PYTHON=/path/to/it." >&2; \
	exit 1
