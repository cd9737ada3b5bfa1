# Each target makes the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test quick lint docs bench

run: $(VENV)/.has-arena
	$(BIN)/arena run --deals 10

test: $(VENV)/.has-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup

quick: $(VENV)/.has-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup -m 'not slow'

docs: $(VENV)/.has-dev
	$(BIN)/python docs/make_commands.py

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.speed

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-arena: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
