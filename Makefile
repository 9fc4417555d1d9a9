# `make help` lists the targets. Whatever a target fetches goes into $(TOOLS), inside the checkout.
#
# A file in make/ adds its own targets, and appends them to TESTS, WIDE_TESTS, FRAMEWORK_TESTS, LINTS or HEADER_STEPS. It
# can depend on `library`, `standin` and `venv`, and use LIBRARY_DIR, BIN, PYTHON, PYTEST and ON_STANDIN.

# Relative, since make cannot have a space in a target, and the path of the checkout may have one.
TOOLS ?= .tools
PROFILE ?= release
PREFIX ?= /usr/local
# The Python that makes the virtual environment.
SYSTEM_PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.DEFAULT_GOAL := library
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
LIBRARY_DIR := $(CURDIR)/target/$(PROFILE)
LIBRARY_FILE := libmedvox.$(if $(filter Darwin,$(shell uname -s)),dylib,so)
SONAME := libmedvox.so.1
BIN := $(abspath $(TOOLS))/venv/bin
PYTHON := $(BIN)/python
# cargo would try to join a job server that make has not passed to it.
CARGO := env -u MAKEFLAGS -u MFLAGS cargo
WITH_MEDVOX = PATH="$(BIN):$$PATH" PYTHONPATH="$(CURDIR)/bindings/python" MEDVOX_LIBRARY="$(LIBRARY_DIR)/libmedvox.so"
PYTEST = $(WITH_MEDVOX) $(PYTHON) -m pytest
ON_STANDIN = LD_LIBRARY_PATH="$(CURDIR)/target/standin$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" MEDVOX_REQUIRE_GPU=1
NO_FRAMEWORKS := -m 'not framework' --ignore-glob='ffi-tests/monai/*'
ON_ALL_CORES := --numprocesses=auto --maxprocesses=4 --dist=worksteal

export CARGO_TARGET_DIR := $(CURDIR)/target
# Every profile embeds the same kernels, so build.rs compiles them once.
export MEDVOX_CUDA_CACHE := $(CURDIR)/target/kernels
# The tests start hundreds of Pythons, and each would otherwise compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX := $(CURDIR)/target/pycache
# No test may skip for want of a package, since the targets fetch all that their tests need.
export MEDVOX_REQUIRE_PACKAGES := 1
ifneq ($(MEDVOX_DATA),)
override MEDVOX_DATA := $(abspath $(MEDVOX_DATA))
export MEDVOX_DATA
endif

# `make test` runs TESTS side by side. Each of WIDE_TESTS keeps all cores busy by itself, so those take turns.
TESTS := test-wheel
WIDE_TESTS := test-rust test-python
FRAMEWORK_TESTS :=
LINTS :=
HEADER_STEPS :=

include make/tools.mk
include $(filter-out make/tools.mk,$(sort $(wildcard make/*.mk)))

.PHONY: help library demo install bench header clean
.PHONY: test test-build test-others test-rust test-python test-monai test-wheel test-packages

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile make/*.mk | sort | expand -t 18

library: | $(NVCC_TO_FETCH) ## Build target/release/libmedvox.so, with the CUDA kernels if there is an nvcc
	$(CARGO) build --locked --profile $(PROFILE)
	@ln -sf $(LIBRARY_FILE) "$(LIBRARY_DIR)/$(SONAME)"

demo: library ## Run all three jobs from C++ on a built-in phantom
	$(CXX) -std=c++17 -O2 -Wall -Wextra -Iinclude examples/demo.cpp -o "$(LIBRARY_DIR)/demo" \
		-L"$(LIBRARY_DIR)" -lmedvox -Wl,-rpath,'$$ORIGIN'
	@"$(LIBRARY_DIR)/demo"

install: library ## Install the library, the headers, and the CMake and pkg-config files into PREFIX
	sh cmake/install.sh "$(LIBRARY_DIR)/$(LIBRARY_FILE)" $(VERSION) "$(DESTDIR)$(PREFIX)"

TEST_STEPS := test-build $(WIDE_TESTS) test-others

test: ## Fetch the tools, build with CUDA, and run every test that needs no torch, the kernels on the stand-in driver
	@for step in $(TEST_STEPS); do start=$$(date +%s); $(MAKE) $$step || exit; \
		echo "$$step took $$(($$(date +%s) - start)) s"; done

test-build:
	@$(MAKE) -j $(JOBS) library venv standin sanitised-standins

test-others:
	@$(MAKE) -j $(JOBS) --output-sync=target $(TESTS)

test-rust: checked-library standin ## Run the Rust tests and the examples of the Rust docs, with overflow checks
	$(ON_STANDIN) $(CARGO) test --locked --profile checked --lib --tests
	$(ON_STANDIN) $(CARGO) test --locked --profile checked --doc

gpu-spills: | $(NVCC_TO_FETCH)
gpu-asan gpu-race gpu-kit: | library venv

test-python: library standin venv ## Run the Python tests; PYTEST_ARGS='-k name' picks some
	$(ON_STANDIN) $(PYTEST) $(ON_ALL_CORES) $(NO_FRAMEWORKS) $(PYTEST_ARGS)

test-monai: library standin frameworks $(FRAMEWORK_TESTS) ## Fetch torch, MONAI, JAX and pandas, and run the tests that need them
	$(ON_STANDIN) $(WITH_MEDVOX) $(FRAMEWORKS_PYTHON) -m pytest $(ON_ALL_CORES) -m framework $(PYTEST_ARGS)

# Without the tests' plugin, which imports medvox.
TEST_PACKAGING = $(ON_STANDIN) $(PYTHON) -m pytest -o addopts=-ra ffi-tests/packaging/test_pip.py $(PYTEST_ARGS)

test-wheel: standin venv ## Build a wheel from the sdist, and run it in a clean environment
	$(TEST_PACKAGING) -k wheel

test-packages: standin venv ## The same for pip install of the sdist and of a git URL (slow)
	$(TEST_PACKAGING) -k 'not wheel'

bench: library frameworks ## Time medvox beside its peers; BENCH_ARGS goes to benches/run.py
	$(WITH_MEDVOX) $(FRAMEWORKS_PYTHON) benches/run.py $(BENCH_ARGS)

header: $(HEADER_STEPS) c-header ## Generate the C header, the bindings' declarations and the CUDA structs
	@$(MAKE) cuda-params
$(HEADER_STEPS): c-header

clean: ## Remove what was built, but not what was fetched
	rm -rf target build dist

.PHONY: c-header cuda-params lint lint-rust lint-c lint-python lint-generated

c-header: $(CBINDGEN) linters
	$(CBINDGEN) --quiet --config cbindgen.toml --output include/medvox.h src/ffi/mod.rs
	$(PYTHON) tools/python_abi.py include/medvox.h > bindings/python/medvox/_native/abi.py
	$(PYTHON) tools/rust_options.py include/medvox.h

cuda-params: $(CBINDGEN) venv ## Generate the CUDA twin of each params.rs under src/gpu
	$(PYTHON) tools/cuda_params.py $(CBINDGEN) $(BIN)/clang-format

lint: ## Check formatting, lints and types, and that no generated file is stale
	@$(MAKE) -j $(JOBS) linters frameworks $(CBINDGEN)
	@$(MAKE) --keep-going lint-rust lint-c lint-python lint-generated $(LINTS)

# The Rust code is the same with and without the kernels, so this does not compile them.
lint-rust:
	$(CARGO) fmt --all --check
	MEDVOX_CUDA=off $(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	MEDVOX_CUDA=off RUSTDOCFLAGS='-D warnings' $(CARGO) doc --locked --no-deps

SOURCE_FILES = find . -type d \( -name '.?*' -o -name target -o -name build -o -name __pycache__ \) -prune -o -type f

lint-c: venv
	$(SOURCE_FILES) ! -name medvox.h -print | grep -E '\.(c|h|cpp|hpp|cu|cuh)$$' | \
		xargs -r $(BIN)/clang-format --dry-run --Werror

lint-python: linters frameworks
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy --python-executable $(FRAMEWORKS_PYTHON)

lint-generated: $(CBINDGEN) linters
	@mkdir -p target && $(SOURCE_FILES) -exec cksum {} + | sort -k 3 > target/checksums
	@$(MAKE) header
	@$(SOURCE_FILES) -exec cksum {} + | sort -k 3 | diff target/checksums - || \
		{ echo "These generated files were stale. They are now up to date: commit them."; exit 1; }
