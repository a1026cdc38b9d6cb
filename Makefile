PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt

.PHONY: run test test-quick lint stub requirements

# Options go in ARGS, as in: make run ARGS="--port 9000"
run: $(VENV)/.installed
	@exec $(BIN)/dpcomp serve $(ARGS)

# Each process has a core of its own, so library threads would only fight over it.
# The tests start hundreds of processes, which must not each compile the source again.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	$(BIN)/python -m pytest -n auto

test: $(VENV)/.installed-test
	$(PYTEST) $(ARGS)

test-quick: $(VENV)/.installed-test
	$(PYTEST) --ignore=tests/system -m "not slow" $(ARGS)

# mypy and makemigrations load the settings, which must not touch anyone's real data.
lint: export DPCOMP_DATA_DIR := $(abspath $(VENV))/lint-data
lint: export DATABASE_URL :=
lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy dpcomp
	$(BIN)/lint-imports --no-cache
	$(BIN)/dpcomp makemigrations --check --dry-run

# Run this after changing a task's options.
stub: $(VENV)/.installed
	$(BIN)/python -m scripts.write_stub

# Run this after changing the dependencies in pyproject.toml. Only this target needs uv.
requirements:
	uv export --quiet --no-hashes --no-emit-project --no-dev --output-file requirements.txt

# pip comes last in a new environment, so one that was left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "DPComp needs Python 3.11 or newer, and $(PYTHON) is not that." >&2; \
		echo "Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing DPComp in $(VENV). The first time takes a minute or two."
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	@echo "Installing the $* tools."
	@$(INSTALL) --editable '.[$*]'
	@touch $@
