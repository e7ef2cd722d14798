PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and without bytecode each would compile the source again.
PYTEST = PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal
LOWEST := .venv-lowest
TORCH := torch==2.13.0
FULL := ".[dev,local,scrubadub]"

.PHONY: install run quick test lowest lint

install: .venv/.full

run: .venv/.core
	$(BIN)/python -m redteam adaptive $(ARGS)

quick: lint
	$(PYTEST) -m "not model and not browser" $(ARGS)

test: .venv/.full
	$(PYTEST) $(ARGS)

lowest: BIN := $(LOWEST)/bin
lowest: $(LOWEST)/.done
	$(PYTEST) -m "not model and not browser" $(ARGS)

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

# torch goes first, so that nothing else picks its version. It always comes through pip, whose
# settings may lead to a build for the CPU. INSTALLER=uv saves minutes, but uv reads none of those
# settings, such as a mirror's address, and leaves each module to be compiled when it is imported.
.venv/.full: pyproject.toml | $(BIN)/python
ifeq ($(INSTALLER),uv)
	$(BIN)/python -m pip install --quiet --no-compile --no-deps $(TORCH) uv
	$(BIN)/uv pip install --quiet --python .venv $(TORCH) -e $(FULL)
else
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet -e $(FULL)
endif
	touch $@ .venv/.core .venv/.dev

# Each of `dependencies` at the lowest version that it allows, and all else at the newest that fits.
# Without --no-deps, uv would raise one bound to suit another package, and leave it untested.
$(LOWEST)/.done: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps \
		$< -o $(LOWEST)/pins.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) -c $(LOWEST)/pins.txt -e ".[dev]"
	touch $@
