PYTHON ?= python3
BIN := .venv/bin

.PHONY: run check test test-install lint bench install install-dev bundle requirements

run: install
	@exec $(BIN)/python manage.py serve

# These tests hardly wait, so one worker for each core is enough.
check: lint
	$(BIN)/python -m pytest -q -m "not slow" --ignore tests/browser -n $(shell nproc) $(ARGS)

test: install-dev
	$(BIN)/python -m pytest $(ARGS)

test-install: install-dev
	$(BIN)/python -m pytest -m install $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

install: .venv/installed

install-dev: .venv/installed-dev

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Agent Tutor needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

# Rebuilds static/*.bundle.js. Needs Node.
bundle:
	cd frontend && npm ci --no-audit --no-fund && npm run --silent build

# Pins pyproject.toml's dependencies. Needs uv.
PIN := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements"
requirements:
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) --group dev -c requirements.txt -o requirements-dev.txt
	$(PIN) --group bench -c requirements.txt -c requirements-dev.txt -o benchmarks/requirements.txt
