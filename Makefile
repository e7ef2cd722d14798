PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint

install: .venv/.full

run: .venv/.core
	$(BIN)/python -m redteam adaptive $(ARGS)

test: .venv/.full
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

# torch goes first, so that nothing else picks its version.
.venv/.full: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -e ".[dev,local,scrubadub]"
	touch $@ .venv/.core
