PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin

.PHONY: help setup demo tables test test-full bench lint format lock

help: ## List the targets
	@grep -hE '^[a-z%-]+:.*## ' $(MAKEFILE_LIST) | awk -F':.*## ' '{printf "  %-22s %s\n", $$1, $$2}'
	@printf '\nTables and figures take LLM=, BUDGET=, SEEDS=, USD=, DRY_RUN=1, OUT=, DATA_DIR= and SET= (docs/experiments.md):\n'
	@cd conf/experiment && grep '^title: ' *.yaml | sort -t- -k2,2 -k1,1r -k3,3n | \
		awk -F'.yaml:title: ' '{printf "  %-22s %s\n", $$1, $$2}'

setup: .venv/.installed ## Make .venv with the locked versions

.venv/.installed: .python-version pyproject.toml requirements.lock
	@if command -v uv >/dev/null; then \
		uv venv -q --allow-existing --python $(PYTHON) .venv && \
		uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements.lock -e .; \
	else \
		$(PYTHON) -m venv .venv && $(BIN)/python -m pip install -q -r requirements.lock -e .; \
	fi
	@touch $@

demo: setup ## Discover a routing heuristic with no key, and test it against the classical ones
	$(BIN)/discover method=cvar task=cvrp out=outputs/demo
	$(BIN)/evaluate runs=outputs/demo split=[heldout,transfer] report=outputs/demo/report

option = $(if $(2),'$(1)=$(subst ','\'',$(2))')
TABLES = $(strip $(BIN)/python -m hardcase.cli.tables $(call option,--llm,$(LLM)) $(call option,--budget,$(BUDGET)) \
	$(call option,--seeds,$(SEEDS)) $(call option,--out,$(OUT)) $(call option,--data-dir,$(DATA_DIR)) \
	$(if $(filter-out 0 false no,$(DRY_RUN)),--dry-run) $(call option,budget.total_usd,$(USD)) $(SET))

tables: setup ## Every table and figure below, or those that ONLY='*-cvar-*' matches
	$(TABLES) $(foreach name,$(ONLY),'$(name)')

table-%: setup
	$(TABLES) $@

figure-%: setup
	$(TABLES) $@

lint: setup ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint ## Lint, types and tests
	$(BIN)/pytest -q -n 2 --dist worksteal

test-full: lint ## The same, with every method on every task
	$(BIN)/pytest -q -n 2 --dist worksteal -m 'not real_model'

bench: setup ## Time every task, and the engine
	$(BIN)/python -m scripts.bench_tasks
	$(BIN)/python -m scripts.bench_engine

format: setup ## Apply the formatter
	$(BIN)/ruff check -q --fix .
	$(BIN)/ruff format -q .

lock: ## Move requirements.lock to the newest releases that pyproject.toml allows (needs uv)
	uv pip compile -q --upgrade --universal --python-version $(PYTHON_VERSION) --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock
