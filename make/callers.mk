# The tests of the C and C++ callers. See docs/c-and-cpp.md.

CALLERS_ENV = PATH="$(BIN):$$PATH" PROFILE=$(PROFILE) MEDVOX_LIBRARY="$(LIBRARY_DIR)/libmedvox.so" \
	PYTHONPATH="$(CURDIR)/bindings/python:$(CURDIR)/tools:$(CURDIR)/benches:$(CURDIR)/ffi-tests/languages/cpp"

WIDE_TESTS += test-callers
TESTS += cuda-examples

.PHONY: test-callers cuda-examples
test-callers: library standin venv ## Test C and C++: headers, CMake, pkg-config, valgrind, the examples in the docs
	$(CALLERS_ENV) $(PYTHON) -m pytest ffi-tests/languages/cpp --numprocesses=2 --dist=loadfile $(PYTEST_ARGS)

# The stand-in cannot run them, since they use the CUDA runtime. The GPU kit does.
cuda-examples: $(patsubst %.cu,target/%,$(wildcard examples/*.cu)) ## Compile the examples in CUDA C++

target/examples/%: examples/%.cu $(wildcard include/medvox.* include/medvox/*) | library
	@mkdir -p $(@D)
	"$(NVCC)" -std=c++17 -arch=sm_75 --no-device-link -Werror all-warnings -Iinclude $< -o $@ \
		-L"$(LIBRARY_DIR)" -lmedvox -L"$$(dirname "$(NVCC)")/../lib"

.PHONY: bench-small-call
bench-small-call: library ## Time calls on 32 x 32 x 32 voxels from C
	$(CC) -std=c99 -O2 -Iinclude benches/small_call.c -o "$(LIBRARY_DIR)/small_call" \
		-L"$(LIBRARY_DIR)" -lmedvox -Wl,-rpath,'$$ORIGIN'
	@"$(LIBRARY_DIR)/small_call"
