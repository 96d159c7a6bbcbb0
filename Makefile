PYTHON ?= python3
BIN := .venv/bin

.PHONY: help setup demo test test-full lint format lock

help: ## List the targets
	@grep -hE '^[a-z%-]+:.*## ' $(MAKEFILE_LIST) | awk -F':.*## ' '{printf "  %-22s %s\n", $$1, $$2}'

setup: .venv/.installed ## Make .venv with the locked versions

.venv/.installed: pyproject.toml requirements.lock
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

lint: setup ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint ## Lint, types and tests
	$(BIN)/pytest -q -n 2 --dist worksteal

test-full: lint ## The same, with every method on every task
	$(BIN)/pytest -q -n 2 --dist worksteal -m 'not real_model'

format: setup ## Apply the formatter
	$(BIN)/ruff check -q --fix .
	$(BIN)/ruff format -q .

lock: ## Update requirements.lock from pyproject.toml (needs uv)
	uv pip compile -q --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock
