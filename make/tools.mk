# The tools that the targets fetch into $(TOOLS).

BARE_VENV := $(TOOLS)/venv/bin/python
PIP_INSTALL := -m pip install --quiet --no-compile --disable-pip-version-check
PIP := $(BARE_VENV) $(PIP_INSTALL)

$(BARE_VENV):
	$(SYSTEM_PYTHON) -m venv "$(TOOLS)/venv" || { rm -rf "$(TOOLS)/venv"; exit 1; }

# $(call installed,NAME) marks requirements/NAME.txt as installed. It is named by content: a checkout changes dates.
installed = $(TOOLS)/installed/$(1).$(firstword $(shell cksum requirements/$(1).txt))

$(TOOLS)/installed/%: | $(BARE_VENV)
	$(PIP) -r requirements/$(basename $*).txt
	@mkdir -p $(@D) && touch $@

# $(call pinned,PACKAGE) is its version in requirements/.
pinned = $(shell sed -n 's/^$(1)==\([^ ]*\).*/\1/p' requirements/*.txt)

.PHONY: venv linters frameworks nvcc
venv: $(call installed,test) ## Fetch the Python packages that `make test` needs, and cmake
linters: venv $(call installed,lint) ## Fetch ruff, mypy and the type stubs
$(call installed,lint): | $(call installed,test)

# The large packages have an environment of their own, which also sees the packages of the first. With micromamba,
# torch is conda-forge's build for the CPU. Without it, pip's brings 4 GB of CUDA libraries.
FRAMEWORKS := $(TOOLS)/frameworks
FRAMEWORKS_PYTHON := $(abspath $(FRAMEWORKS))/bin/python
FRAMEWORKS_INSTALLED := $(FRAMEWORKS)/installed.$(firstword $(shell cksum requirements/frameworks.txt))
MICROMAMBA ?= $(shell command -v micromamba)
sysconfig = $$($(1) -c 'import sysconfig; print(sysconfig.$(2))')

$(FRAMEWORKS_INSTALLED): | $(call installed,test)
	rm -rf "$(FRAMEWORKS)"
ifeq ($(MICROMAMBA),)
	$(SYSTEM_PYTHON) -m venv "$(FRAMEWORKS)"
else
	"$(MICROMAMBA)" create --yes --quiet --no-pyc --prefix "$(abspath $(FRAMEWORKS))" --override-channels \
		--channel conda-forge python=$(call sysconfig,$(BARE_VENV),get_python_version()) pip \
		numpy=$(basename $(call pinned,numpy)) 'pytorch=$(call pinned,torch)=cpu_generic*'
endif
	echo "$(call sysconfig,$(BARE_VENV),get_path("purelib"))" > \
		"$(call sysconfig,$(FRAMEWORKS)/bin/python,get_path("purelib"))/venv.pth"
	PIP_ROOT_USER_ACTION=ignore $(FRAMEWORKS)/bin/python $(PIP_INSTALL) -r requirements/frameworks.txt
	@touch $@

frameworks: $(FRAMEWORKS_INSTALLED) ## Fetch torch, MONAI, JAX and pandas

# nvcc has a folder of its own, so that `make nvcc` fetches nothing else and no torch changes its version.
FETCHED_NVCC := $(TOOLS)/nvcc/nvidia/cu13/bin/nvcc
NVCC_PACKAGE := $(shell grep -o 'cuda-toolkit[^;]*' pyproject.toml)

$(FETCHED_NVCC): | $(BARE_VENV)
	$(PIP) --upgrade --target "$(TOOLS)/nvcc" '$(NVCC_PACKAGE)'
	@# A third of its size is for linking and compiling at run time, which medvox never does.
	rm -f "$(TOOLS)"/nvcc/nvidia/cu13/bin/nvlink "$(TOOLS)"/nvcc/nvidia/cu13/lib/libnvvm.so*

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
