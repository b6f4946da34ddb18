PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test slow lint bench docs

verify: .venv/has-core
	$(BIN)/exactpma verify

test: .venv/has-test
	$(BIN)/pytest -q -n auto --dist worksteal

slow: .venv/has-test
	$(BIN)/pytest -q -n auto --dist worksteal --slow -m slow

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

docs: .venv/has-test
	$(BIN)/python -m tools.reference

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
