PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce test lint

reproduce: .venv/with-core
	$(BIN)/recsys sweep configs/thesis.yaml

test: .venv/with-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp file for each extra, so that `make reproduce` installs no test tools.
.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".$(if $(filter core,$*),,[$*])"
	$(BIN)/python -m compileall -q recsys_cli
	touch $@
