PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.installed
	cd corpora && ../$(BIN)/dql --format table -q "SELECT COUNT(*) FROM ./feed/* WHERE #load-more-btn"

test: .venv/.group-test
	$(BIN)/python -m pytest

lint: .venv/.group-lint .venv/.group-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict dql
	$(BIN)/lint-imports

bench: .venv/.group-bench
	$(BIN)/python -m benchmarks.scan
	$(BIN)/python -m benchmarks.selectors
	$(BIN)/python -m benchmarks.checks
	$(BIN)/python -m benchmarks.skipping
	$(BIN)/python -m benchmarks.sessions
	$(BIN)/python -m benchmarks.warc
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.learning
	$(BIN)/python -m benchmarks.examples --peer
	$(BIN)/python -m benchmarks.repairs
	$(BIN)/python -m benchmarks.index
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.tables
	$(BIN)/python -m benchmarks.drift
	$(BIN)/python -m benchmarks.templates
	$(BIN)/python -m benchmarks.suggest
	$(BIN)/python -m benchmarks.audit
	$(BIN)/python -m benchmarks.audit_source
	$(BIN)/python -m benchmarks.prices
	$(BIN)/python -m benchmarks.dates
	$(BIN)/python -m benchmarks.recipes
	$(BIN)/python -m benchmarks.scripts

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q dql
	touch $@

.venv/.group-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
