# The kit for GPU hosts. See docs/gpu-kit.md.

KIT := target/gpu-kit
KIT_LIMIT_KIB := 49152
# The kit's library has line numbers in its kernels. It is built apart, so that the released one stays small.
KIT_BUILD := target/lineinfo
KIT_VENDOR := target/kit-vendor.$(firstword $(shell cat requirements/*.txt | cksum))

# The three after pytest are what it needs on Python 3.10. MONAI uses the host's torch and NumPy.
$(KIT_VENDOR): | venv
	rm -rf $@.partial
	$(PIP) --target $@.partial --platform any --only-binary :all: pytest==$(call pinned,pytest) \
		exceptiongroup tomli typing_extensions
	$(PIP) --target $@.partial --platform any --only-binary :all: --no-deps --upgrade monai==$(call pinned,monai)
	mv $@.partial $@

# $(call assemble_kit,folder,library)
# The tests of the command line and the file readers stay out: they need packages that the host lacks.
define assemble_kit
rm -rf $(1) && mkdir -p $(1)/ffi-tests/standin $(1)/ffi-tests/languages $(1)/examples
cp -R ffi-tests/kit/run.py ffi-tests/kit/gpukit benches/body.py benches/phantom.py bindings/python/medvox \
	pyproject.toml LICENSE NOTICE $(1)
cp "$(2)" $(1)/medvox
cp -R $(KIT_VENDOR) $(1)/vendor
cp -R $(addprefix ffi-tests/,support distances stats patches labels monai robustness abi) $(1)/ffi-tests
cp -R ffi-tests/languages/python $(1)/ffi-tests/languages
cp $(STANDIN_SOURCE)/run_planted.py $(1)/ffi-tests/standin
cp $(patsubst %.cu,target/%,$(wildcard examples/*.cu)) $(1)/examples
echo "commit $$(git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null || echo unknown)," \
	"nvcc $$("$(NVCC)" --version | sed -n 's/.*, V//p')" > $(1)/BUILD
find $(1) -name __pycache__ -prune -exec rm -r {} +
endef

WIDE_TESTS += test-kit
FRAMEWORK_TESTS += test-kit-peers
.PHONY: gpu-kit kit-to-test test-kit test-kit-peers

gpu-kit: cuda-examples $(KIT_VENDOR) ## Make target/gpu-kit, which tests and times medvox on a GPU host with no Rust and no network
	MEDVOX_CUDA_LINEINFO=1 $(CARGO) build --locked --profile $(PROFILE) --target-dir $(KIT_BUILD)
	$(call assemble_kit,$(KIT),$(KIT_BUILD)/$(PROFILE)/libmedvox.so)
	@size=$$(du -sk $(KIT) | cut -f 1); echo "$(KIT): $$size KiB"; [ $$size -lt $(KIT_LIMIT_KIB) ]

# With the ordinary library, which spares compiling every kernel again.
kit-to-test: library standin cuda-examples $(KIT_VENDOR)
	$(call assemble_kit,target/kit-test,$(LIBRARY_DIR)/libmedvox.so)

IN_KIT = $(ON_STANDIN) PYTHONPATH="$(CURDIR)/target/kit-test"

test-kit: kit-to-test ## Test the GPU kit, as a dry run on the stand-in
	$(IN_KIT) $(PYTHON) -m pytest ffi-tests/kit/tests $(ON_ALL_CORES) $(NO_FRAMEWORKS) $(PYTEST_ARGS)

test-kit-peers: kit-to-test frameworks ## The same with torch and MONAI as its peers, as part of test-monai
	$(IN_KIT) $(FRAMEWORKS_PYTHON) -m pytest ffi-tests/kit/tests -m framework $(PYTEST_ARGS)
