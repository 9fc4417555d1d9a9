# C, C++, Python and Julia against each other. The cases are in ffi-tests/languages/parity/cases.txt.

TESTS += test-parity

.PHONY: test-parity
test-parity: library venv ## Check that C, C++, Python and Julia agree on values and on the layout of each struct
	$(CALLERS_ENV) JULIA="$(JULIA)" JULIA_DEPOT_PATH="$(CURDIR)/target/julia-depot:" \
		$(PYTHON) -m pytest ffi-tests/languages/parity $(PYTEST_ARGS)
