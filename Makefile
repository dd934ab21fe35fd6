PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint build bench fuzz wheels

demo: build
	$(BIN)/python examples/demo.py
	$(BIN)/python examples/table.py target/houses.csv
	$(BIN)/featsel select target/houses.csv --target price -k 4

test: lint
	cargo test
	for level in baseline sse4.2 avx2; do FEATSEL_SIMD=$$level cargo test --quiet --lib || exit 1; done
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto

lint: build $(VENV)/has-checks
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings
	cp Cargo.lock fuzz/
	cd fuzz && cargo fmt --check && cargo clippy --no-default-features --target-dir ../target -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/stubtest --concise --mypy-config-file pyproject.toml featsel._featsel

# Installs the package in place, with its dependencies.
build: $(VENV)/has-maturin
	VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop --release --quiet

bench: build
	cargo bench
	$(BIN)/python benches/compare

# Needs cargo-fuzz. Without a sanitizer it runs on stable Rust.
FUZZ_SECONDS ?= 600
fuzz:
	for target in $$(cargo fuzz list); do \
	  cargo fuzz run --sanitizer none $$target -- -max_total_time=$(FUZZ_SECONDS) || exit 1; \
	done

# zig links against an old glibc. Arm is built too if Rust has its standard library.
ARM := aarch64-unknown-linux-gnu
TARGETS = x86_64-unknown-linux-gnu $(if $(wildcard $(shell rustc --print sysroot)/lib/rustlib/$(ARM)),$(ARM))

wheels: $(VENV)/has-maturin
	$(BIN)/pip install --quiet ziglang
	$(BIN)/maturin sdist --out dist
	for target in $(TARGETS); do \
	  PATH="$(BIN):$$PATH" $(BIN)/maturin build --release --locked --zig --target $$target \
	    --compatibility manylinux2014 --out dist || exit 1; \
	done

$(VENV)/has-maturin:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade "pip>=25.1" "maturin>=1.9,<2"
	touch $@

$(VENV)/has-checks: $(VENV)/has-maturin pyproject.toml
	$(BIN)/pip install --quiet --group checks
	touch $@
