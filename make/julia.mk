# The Julia package. See docs/julia.md.

JULIA_VERSION := 1.12.5
FETCHED_JULIA := $(TOOLS)/julia-$(JULIA_VERSION)/bin/julia
JULIA ?= $(or $(abspath $(wildcard $(FETCHED_JULIA))),$(shell command -v julia))

TESTS += test-julia
HEADER_STEPS += julia-abi
.PHONY: julia julia-abi test-julia

julia: $(FETCHED_JULIA) ## Fetch Julia from conda-forge with micromamba, so that its tests are not skipped

$(FETCHED_JULIA):
	rm -rf "$(TOOLS)/julia-$(JULIA_VERSION)"
	micromamba create --yes --quiet --prefix "$(abspath $(TOOLS))/julia-$(JULIA_VERSION)" \
		--override-channels --channel conda-forge julia=$(JULIA_VERSION)

julia-abi: venv
	$(PYTHON) tools/julia_abi.py include/medvox.h > bindings/julia/src/abi.jl

# Nearly all of the tests' time would go to compiling code that runs once. The depot's colon keeps Julia's own caches.
test-julia: $(if $(JULIA),library standin venv) ## Run the Julia tests, if there is a Julia
ifeq ($(JULIA),)
	@echo "Skipped the Julia tests: there is no julia. Set JULIA, or fetch one with 'make julia'."
else
	$(WITH_MEDVOX) $(ON_STANDIN) JULIA_DEPOT_PATH="$(CURDIR)/target/julia-depot:" \
		"$(JULIA)" --startup-file=no --project=bindings/julia --compile=min -O0 ffi-tests/languages/julia/runtests.jl $(JULIA_FILES)
endif

.PHONY: bench-julia
bench-julia: library ## Time the first and the later calls of Julia's functions
	$(WITH_MEDVOX) JULIA_DEPOT_PATH="$(CURDIR)/target/julia-depot:" \
		"$(JULIA)" --startup-file=no --project=bindings/julia benches/first_call.jl
