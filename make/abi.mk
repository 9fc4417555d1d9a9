# The ABI gate. See docs/compatibility.md.

TESTS += test-abi
FRAMEWORK_TESTS += test-abi-monai

.PHONY: test-abi test-abi-monai abi-freeze
ABI_PYTHON_TESTS := ffi-tests/abi/test_release_python.py
ABI_MONAI_TESTS := ffi-tests/abi/test_release_monai.py

test-abi: library standin venv ## Hold the C ABI, the C++ and Python signatures and the stored files to every release
	$(CALLERS_ENV) $(PYTHON) -m pytest ffi-tests/abi --ignore=$(ABI_PYTHON_TESTS) --ignore=$(ABI_MONAI_TESTS) $(PYTEST_ARGS)
	$(ON_STANDIN) $(PYTEST) $(ABI_PYTHON_TESTS) $(PYTEST_ARGS)

test-abi-monai: library frameworks ## The same for medvox.monai, as part of test-monai
	$(WITH_MEDVOX) $(FRAMEWORKS_PYTHON) -m pytest $(ABI_MONAI_TESTS) $(PYTEST_ARGS)

abi-freeze: library venv ## Record today's ABI in ffi-tests/abi, unless it breaks a frozen one; needs abigail-tools
	$(CALLERS_ENV) $(PYTHON) ffi-tests/abi/gate.py "$(LIBRARY_DIR)/libmedvox.so"
