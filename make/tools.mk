# The tools that the targets fetch into $(TOOLS).

BARE_VENV := $(TOOLS)/venv/bin/python
PIP := $(BARE_VENV) -m pip install --quiet --no-compile --disable-pip-version-check

$(BARE_VENV):
	$(SYSTEM_PYTHON) -m venv "$(TOOLS)/venv" || { rm -rf "$(TOOLS)/venv"; exit 1; }

# $(call installed,NAME) marks requirements/NAME.txt as installed. It is named by content: a checkout changes dates.
installed = $(TOOLS)/installed/$(1).$(firstword $(shell cksum requirements/$(1).txt))

$(TOOLS)/installed/%: | $(BARE_VENV)
	$(PIP) -r requirements/$(basename $*).txt
	@mkdir -p $(@D) && touch $@

.PHONY: venv nvcc
venv: $(call installed,dev) ## Fetch the Python packages, cmake and the linters

# nvcc has a folder of its own, since torch pins other versions of the packages that it comes with.
FETCHED_NVCC := $(TOOLS)/nvcc/nvidia/cu13/bin/nvcc
NVCC_PACKAGE := $(shell grep -o 'cuda-toolkit[^;]*' pyproject.toml)

$(FETCHED_NVCC): | $(BARE_VENV)
	$(PIP) --upgrade --target "$(TOOLS)/nvcc" '$(NVCC_PACKAGE)'

nvcc: $(FETCHED_NVCC) ## Fetch nvcc, so that every later build has the CUDA kernels

# These targets fetch no tools: they use an nvcc only if there is one. Any other fetches it, unless NVCC names one.
PLAIN_GOALS := help library demo install clean
ifeq ($(NVCC)$(filter off,$(MEDVOX_CUDA)),)
ifneq ($(wildcard $(FETCHED_NVCC))$(filter-out $(PLAIN_GOALS),$(MAKECMDGOALS)),)
export NVCC := $(abspath $(FETCHED_NVCC))
export MEDVOX_CUDA ?= on
endif
endif
ifeq ($(NVCC),$(abspath $(FETCHED_NVCC)))
NVCC_TO_FETCH := $(FETCHED_NVCC)
endif

CBINDGEN := target/debug/examples/cbindgen

# Phony, since cargo knows when it is stale. Without optimisation it builds sooner, and still runs in a moment.
.PHONY: $(CBINDGEN)
$(CBINDGEN):
	$(CARGO) build --quiet --locked --package medvox-cbindgen --example cbindgen
