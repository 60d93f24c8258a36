PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench

run: .venv/run.stamp
	$(BIN)/nmsviz

test: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2

# The peers pin other versions of our dependencies, so they get an environment of their own.
bench: .venv-peers/bench.stamp
	.venv-peers/bin/python -m benchmarks $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/test.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	test -n "$$NMSVIZ_BROWSER" || command -v chromium \
		|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -qq -y chromium; } \
		|| $(BIN)/playwright install --with-deps chromium
	touch $@

.venv-peers/bench.stamp: requirements.txt benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -r requirements.txt -r benchmarks/requirements.txt
	.venv-peers/bin/pip install -q --no-deps lsnms
	touch $@
