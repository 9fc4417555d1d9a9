# Failed allocations, cancellation, the long forms of the tests, and fuzzing.

.PHONY: test-faults test-baseline test-slow fuzz lint-fuzz
TESTS += test-faults test-baseline
LINTS += lint-fuzz

target/faults/allocator.so: ffi-tests/robustness/faults/allocator.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -fno-builtin -shared -fPIC $< -o $@

test-faults: target/faults/allocator.so library standin venv ## Fail each large host allocation, and cancel at each report
	$(ON_STANDIN) LD_PRELOAD=target/faults/allocator.so $(PYTEST) ffi-tests/robustness/faults $(PYTEST_ARGS)

test-baseline: library venv ## Run the brute-force comparisons without AVX2
	MEDVOX_SIMD=baseline $(PYTEST) -q -k 'cpu' $(addprefix ffi-tests/,distances/test_compare_brute_force.py labels/test_components.py stats/test_stats_labels.py patches/test_patch_extract.py)

test-slow: ## Run the long forms: every real pair beside its peer, every fault, and 10,000 calls
	MEDVOX_SLOW=1 $(MAKE) test-faults
	MEDVOX_SLOW=1 $(MAKE) test-python PYTEST_ARGS='-k larger_pairs'

FUZZ_SECONDS ?= 120
CARGO_FUZZ := $(TOOLS)/cargo-fuzz/bin/cargo-fuzz

$(CARGO_FUZZ):
	env -u CARGO_TARGET_DIR $(CARGO) install --quiet --locked --debug --root "$(TOOLS)/cargo-fuzz" cargo-fuzz@0.13.2

fuzz: $(CARGO_FUZZ) ## Fuzz the C ABI's arguments and the summary's bytes, each for FUZZ_SECONDS
	@mkdir -p fuzz/corpus/summary && cp ffi-tests/abi/summary-format-1.bin fuzz/corpus/summary
	for target in arguments summary; do \
		env -u MAKEFLAGS MEDVOX_CUDA=off $(CARGO_FUZZ) run -s none --codegen-units 16 $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=20 -len_control=0 -malloc_limit_mb=1000000 || exit; \
	done

lint-fuzz:
	$(CARGO) fmt --check --manifest-path fuzz/Cargo.toml
	MEDVOX_CUDA=off $(CARGO) clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features --lib -- -D warnings
