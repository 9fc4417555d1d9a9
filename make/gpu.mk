# The stand-in CUDA driver, and the checks of the kernels. See docs/standin.md.

CUDA_SOURCES := $(wildcard cuda/*.cu)
STANDIN_SOURCE := ffi-tests/standin
STANDIN_PARTS := capture context executor launch mapping memory pool stream undefined
STANDIN_FLAGS := -std=c++17 -O2 -g1 -fPIC -fvisibility=hidden -march=x86-64-v2 -fcf-protection=none \
	-fno-strict-aliasing -Wall -Wextra -MMD -MP
STANDIN_KERNEL_FLAGS := -I. -Icuda -ffp-contract=off -fno-math-errno -Wno-unknown-pragmas -Wno-unused-function \
	-Wno-sign-compare -fsanitize=alignment,bounds,shift-exponent -fno-sanitize-recover=all

# $(call standin_variant,folder,flags for kernels,flags for the driver,further parts,link flags)
define standin_variant
$(1)/driver/%.o: $(STANDIN_SOURCE)/%.cpp
	@mkdir -p $$(@D)
	$$(CXX) $$(STANDIN_FLAGS) $(3) -c $$< -o $$@

$(1)/%.module.o: %.cu
	@mkdir -p $$(@D)
	$$(CXX) $$(STANDIN_FLAGS) $$(STANDIN_KERNEL_FLAGS) $(2) -DSTANDIN_MODULE=$$(*F) -DSTANDIN_SOURCE='"$$<"' \
		-c $(STANDIN_SOURCE)/module.cpp -o $$@
	@objcopy --rename-section .bss=shared_$$(*F) $$@

$(1)/libcuda.so.1: $(patsubst %,$(1)/driver/%.o,$(STANDIN_PARTS) $(4)) \
		$(patsubst %.cu,$(1)/%.module.o,$(CUDA_SOURCES) $(STANDIN_SOURCE)/planted.cu)
	$$(CXX) -shared -Wl,-soname,libcuda.so.1,-z,nodelete,-z,now,-z,defs $$^ $(5) -o $$@

-include $(wildcard $(1)/driver/*.d $(1)/cuda/*.d $(1)/$(STANDIN_SOURCE)/*.d)
endef

.PHONY: standin
standin: target/standin/libcuda.so.1 ## Build the test-only CUDA driver, which runs the kernels on the CPU

RACE_FLAGS := -fsanitize=thread --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0
$(eval $(call standin_variant,target/standin))
$(eval $(call standin_variant,target/standin-asan,-O1 -fsanitize=address,-DSTANDIN_ASAN,,-fsanitize=address))
$(eval $(call standin_variant,target/standin-race,-O1 $(RACE_FLAGS),-DSTANDIN_RACE,race))

sanitised-standins: target/standin-asan/libcuda.so.1 target/standin-race/libcuda.so.1

WIDE_TESTS += gpu-checks
TESTS += gpu-layer gpu-spills
.PHONY: sanitised-standins gpu-layer gpu-plain gpu-asan gpu-race gpu-checks gpu-soak

# One test at a time, since they read the stand-in's counters.
gpu-layer: checked-library standin ## Test the Rust GPU layer on the stand-in
	$(ON_STANDIN) $(CARGO) test --locked --profile checked --test gpu_layer -- --ignored --test-threads=1

GPU_TESTS ?=
CASES ?= all
CHECK_KERNELS = MEDVOX_KERNEL_CASES=$(CASES) MEDVOX_REQUIRE_GPU=1 MEDVOX_EXACT_SCRATCH=1 \
	LD_LIBRARY_PATH="$(CURDIR)/$(<D)" $(PYTEST) -q $(NO_FRAMEWORKS) $(GPU_TESTS) $(PYTEST_ARGS)

gpu-plain: target/standin/libcuda.so.1 | library venv ## Run the kernels' tests on the plain stand-in
	$(CHECK_KERNELS)

# ASan ends the process at its first report, which capture at the level of file descriptors would swallow.
gpu-asan: target/standin-asan/libcuda.so.1 ## Run the kernels' tests under AddressSanitizer
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 $(CHECK_KERNELS) --capture=sys

gpu-race: target/standin-race/libcuda.so.1 ## Run the kernels' tests under the race check
	$(CHECK_KERNELS)

QUICK_CHECK := CASES=3 PYTEST_ARGS='$(ON_ALL_CORES)'
gpu-checks: ## A few cases of each kernel's test: under ASan, under the race check, and with an H100's shape
	@$(MAKE) -j $(JOBS) sanitised-standins
	@$(MAKE) gpu-asan gpu-race $(QUICK_CHECK)
	@$(MAKE) gpu-plain STANDIN_MULTIPROCESSORS=132 $(QUICK_CHECK)

gpu-soak: standin | library venv ## Check that memory is flat over 10,000 calls of each GPU operation (slow)
	MEDVOX_SOAK_CALLS=10000 $(ON_STANDIN) $(PYTEST) --numprocesses=auto ffi-tests/robustness/test_gpu_faults.py -k flat

# build.rs keeps what `nvcc --resource-usage` said of the very kernels that the library embeds.
.PHONY: gpu-spills
gpu-spills: ## Fail if a kernel spills registers
	@cd "$$($(CARGO) build --locked --profile $(PROFILE) --message-format=json-render-diagnostics | \
		sed -n 's/.*"out_dir":"\([^"]*\/medvox-[0-9a-f]*\/out\)".*/\1/p')" && \
	logs="$(CUDA_SOURCES:cuda/%.cu=%.log)" && usage=$$(cat $$logs) && \
	! grep -B2 -E ' [1-9][0-9]* bytes spill' $$logs && \
	count=$$(echo "$$usage" | grep -c ' 0 bytes spill stores') && echo "No spills in $$count compiled kernels"
