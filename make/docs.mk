# The generated parts of the docs.

HEADER_STEPS += c-reference
.PHONY: c-reference pictures

c-reference: venv
	$(PYTHON) tools/c_reference.py include/medvox.h src/ffi > docs/c-reference.md

pictures: library venv ## Draw the README's picture of surface distances
	$(WITH_MEDVOX) $(PYTHON) tools/surface_picture.py > docs/surface-distance.svg
