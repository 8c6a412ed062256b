PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

ifneq ($(wildcard ../shared/corpus),)
export DELVELOG_CORPUS ?= $(abspath ../shared/corpus)
endif

.PHONY: setup demo test soak lint format

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

setup: $(BIN)/uv
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --editable . --all-extras --requirements pyproject.toml --group dev

demo: setup
	$(BIN)/delvelog demo

test: setup
	$(BIN)/pytest -q -n auto

soak: setup
	$(BIN)/pytest -m soak

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: setup
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format --quiet .
