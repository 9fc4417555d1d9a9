# Failed allocations, cancellation, other builds of the CPU's code, the long forms of the tests, and fuzzing.

.PHONY: test-faults test-baseline checked-library test-checked test-slow fuzzers fuzz test-fuzz lint-fuzz
TESTS += test-faults test-baseline
WIDE_TESTS += test-checked
LINTS += lint-fuzz

target/faults/allocator.so: ffi-tests/robustness/faults/allocator.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -fno-builtin -shared -fPIC $< -o $@

test-faults: target/faults/allocator.so library standin venv ## Fail each large host allocation, and cancel at each report
	$(ON_STANDIN) LD_PRELOAD=target/faults/allocator.so $(PYTEST) ffi-tests/robustness/faults $(PYTEST_ARGS)

ROOMS := $(addprefix ffi-tests/,distances stats patches labels)
# Every operation against its oracle, on made-up input.
TEST_ROOMS = MEDVOX_DATA= $(PYTEST) -q $(NO_FRAMEWORKS) $(ROOMS)

test-baseline: library venv ## Test every operation on the CPU without AVX2, and the distances without AVX-512
	MEDVOX_SIMD=avx2 $(TEST_ROOMS) -k 'not cuda and (compare_far or compare_brute_force)' $(PYTEST_ARGS)
	MEDVOX_SIMD=baseline $(TEST_ROOMS) -k 'not cuda' $(PYTEST_ARGS)

# Built with the Rust tests, whose dependencies could otherwise make cargo build the library twice.
checked-library: | $(NVCC_TO_FETCH)
	$(CARGO) build --locked --profile checked --lib --tests

test-checked: LIBRARY_DIR := $(CURDIR)/target/checked
test-checked: checked-library standin venv ## Test every operation with overflow checks and debug assertions
	$(ON_STANDIN) $(TEST_ROOMS) ffi-tests/robustness/test_sizes.py $(ON_ALL_CORES) -k 'not cuda' $(PYTEST_ARGS)
	$(ON_STANDIN) MEDVOX_KERNEL_CASES=3 $(TEST_ROOMS) $(ON_ALL_CORES) $(PYTEST_ARGS)

test-slow: library standin frameworks ## Run the long forms: every real pair beside its peer, every fault, and 10,000 calls
	MEDVOX_SLOW=1 $(MAKE) test-faults
	MEDVOX_SLOW=1 $(ON_STANDIN) $(WITH_MEDVOX) $(FRAMEWORKS_PYTHON) -m pytest $(ON_ALL_CORES) -k larger_pairs

FUZZERS := arguments summary
FUZZ_SECONDS ?= 120
# The coverage that guides libFuzzer. Naming the host as the target keeps these flags away from build scripts.
FUZZ_FLAGS := --cfg fuzzing -Cdebug-assertions -Cpasses=sancov-module \
	$(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)
RUST_HOST = $(shell rustc -vV | sed -n 's/^host: //p')

fuzzers:
	MEDVOX_CUDA=off RUSTFLAGS="$(FUZZ_FLAGS)" $(CARGO) build --locked --release --manifest-path fuzz/Cargo.toml \
		--target $(RUST_HOST) --target-dir target/fuzz --bins

# $(call run_fuzzers,folder for the inputs that they keep,libFuzzer's options)
define run_fuzzers
mkdir -p fuzz/artifacts $(addprefix $(1)/,$(FUZZERS)) && cp ffi-tests/abi/summary-format-*.bin $(1)/summary
for name in $(FUZZERS); do \
	target/fuzz/$(RUST_HOST)/release/$$name $(1)/$$name -artifact_prefix=fuzz/artifacts/$$name- \
		-timeout=20 -len_control=0 -malloc_limit_mb=1000000 $(2) || exit; \
done
endef

fuzz: fuzzers ## Fuzz the C ABI's arguments and the summary's bytes, each for FUZZ_SECONDS
	$(call run_fuzzers,fuzz/corpus,-max_total_time=$(FUZZ_SECONDS))

FUZZ_RUNS ?= 20000
test-fuzz: fuzzers ## The same from a fixed seed and no earlier inputs, each for FUZZ_RUNS inputs
	rm -rf target/fuzz/corpus
	$(call run_fuzzers,target/fuzz/corpus,-seed=1 -runs=$(FUZZ_RUNS) -reload=0 -verbosity=0 -print_final_stats=1)

lint-fuzz:
	$(CARGO) fmt --check --manifest-path fuzz/Cargo.toml
	MEDVOX_CUDA=off $(CARGO) clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features --lib -- -D warnings
