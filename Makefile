PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and without bytecode each would compile the source again.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal

.PHONY: install run quick test lint

install: .venv/.full

run: .venv/.core
	$(BIN)/python -m redteam adaptive $(ARGS)

quick: lint
	$(PYTEST) -m "not model and not browser" $(ARGS)

test: .venv/.full
	$(PYTEST) --no-fork $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/.core

# torch goes first, so that nothing else picks its version.
.venv/.full: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -e ".[dev,local,scrubadub]"
	touch $@ .venv/.core .venv/.dev
