# The enums, options and their packing in C++, Python and Julia, from the structs of medvox.h.

HEADER_STEPS += cpp-options python-options julia-options
.PHONY: cpp-options python-options julia-options

cpp-options: venv
	$(PYTHON) tools/cpp_options.py include/medvox.h > include/medvox/options.hpp
	$(BIN)/clang-format -i include/medvox/options.hpp

python-options: venv
	$(PYTHON) tools/python_options.py include/medvox.h > bindings/python/medvox/_native/options.py
	$(BIN)/ruff format --quiet bindings/python/medvox/_native/options.py

julia-options: venv
	$(PYTHON) tools/julia_options.py include/medvox.h > bindings/julia/src/options.jl
