PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint build bench

demo: build
	$(BIN)/python examples/demo.py

test: lint
	cargo test
	for level in baseline sse4.2 avx2; do FEATSEL_SIMD=$$level cargo test --quiet --lib || exit 1; done
	$(BIN)/pytest --quiet

lint: build $(VENV)/has-checks
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

# Installs the package in place, with its dependencies.
build: $(VENV)/has-maturin
	VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop --release --quiet

bench: build
	cargo bench
	$(BIN)/python benches/compare

$(VENV)/has-maturin:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade "pip>=25.1" "maturin>=1.9,<2"
	touch $@

$(VENV)/has-checks: $(VENV)/has-maturin pyproject.toml
	$(BIN)/pip install --quiet --group checks
	touch $@
