# Each target makes the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run serve test quick lint generated bench runtime

run: $(VENV)/.has-arena
	$(BIN)/arena run --deals 10

serve: $(VENV)/.has-server
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/arena serve --no-site --wheel "$$(ls -t dist/card_arena-*.whl | head -1)" \
		--join-code "$$($(BIN)/python -c 'import secrets; print(secrets.token_hex(6))')"

test: $(VENV)/.has-dev runtime
	$(BIN)/pytest --numprocesses auto --dist loadgroup

quick: $(VENV)/.has-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup -m 'not slow and not long'

generated: $(VENV)/.has-dev
	$(BIN)/python docs/make_commands.py
	$(BIN)/python -m tests.store.make_schema

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.fields
	$(BIN)/python -m benchmarks.speed

# The playground's Python, for the tests and for `--runtime .runtime`.
runtime: .runtime/pyodide-lock.json

.runtime/pyodide-lock.json: tools/make_runtime.py tools/precompile.mjs arena/site/runtime.py | $(VENV)/.has-arena
	$(BIN)/python tools/make_runtime.py .runtime

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-arena: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
