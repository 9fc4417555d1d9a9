# The ready-made packages. See docs/install.md.

# Names from tools/packages/platforms.py, and sdist. By default all.
PLATFORMS ?=
DIST_RUST_VERSION := 1.94.0
DIST_RUST := $(TOOLS)/rust-$(DIST_RUST_VERSION)
ACTIONLINT := $(TOOLS)/actionlint/bin/actionlint
FROM_CONDA_FORGE = $(or $(MICROMAMBA),$(error `make $(MAKECMDGOALS)` needs micromamba: https://mamba.readthedocs.io)) \
	create --yes --quiet --override-channels --channel conda-forge --prefix
WITH_DIST_TOOLS = env -u MAKEFLAGS -u MFLAGS PATH="$(abspath $(DIST_RUST))/bin:$(BIN):$$PATH" PYTHONPATH="$(CURDIR)/tools"

HEADER_STEPS += licences
LINTS += lint-workflows
.PHONY: dist dist-tools test-dist licences lint-workflows

$(DIST_RUST)/bin/cargo:
	rm -rf "$(DIST_RUST)"
	$(FROM_CONDA_FORGE) "$(abspath $(DIST_RUST))" \
		$(addsuffix =$(DIST_RUST_VERSION),rust rust-src rust-std-aarch64-unknown-linux-gnu rust-std-aarch64-apple-darwin)

$(call installed,dist): | $(call installed,test)
dist-tools: $(DIST_RUST)/bin/cargo $(call installed,dist) $(NVCC_TO_FETCH)

dist: dist-tools ## Build the wheels, archives and sdist into dist/; PLATFORMS=linux-x86_64 picks some
	$(WITH_DIST_TOOLS) $(PYTHON) -m packages $(PLATFORMS)

test-dist: dist standin ## Use those packages with no Rust on PATH; other platforms need qemu-user and Wine
	$(WITH_DIST_TOOLS) $(ON_STANDIN) MEDVOX_PLATFORMS="$(PLATFORMS)" JULIA="$(JULIA)" \
		$(PYTHON) -m pytest -o addopts=-ra ffi-tests/packaging/test_dist.py $(PYTEST_ARGS)

licences: venv
	env -u MAKEFLAGS -u MFLAGS $(PYTHON) tools/licences.py > THIRD-PARTY-LICENSES

$(ACTIONLINT):
	$(FROM_CONDA_FORGE) "$(abspath $(TOOLS))/actionlint" actionlint=1.7.12

lint-workflows: $(if $(MICROMAMBA),$(ACTIONLINT))
	$(if $(MICROMAMBA),$(ACTIONLINT) .github/workflows/*.yml,@echo "Skipped actionlint: there is no micromamba.")
