# The kit for GPU hosts. See docs/gpu-kit.md.

KIT := target/gpu-kit
KIT_LIMIT_KIB := 40960
# The last three are what pytest needs on Python 3.10.
KIT_PACKAGES = $(shell grep '^pytest==' requirements/dev.txt) exceptiongroup tomli typing_extensions

# The tests of the command line and the file readers stay out: they need packages that the host lacks.
.PHONY: gpu-kit
gpu-kit: cuda-examples ## Make target/gpu-kit, which tests and times medvox on a GPU host with no Rust and no network
	rm -rf $(KIT) && mkdir -p $(KIT)/ffi-tests/standin $(KIT)/examples
	cp ffi-tests/kit/*.py benches/phantom.py pyproject.toml LICENSE NOTICE $(KIT)
	cp -R bindings/python/medvox $(KIT)
	cp "$(LIBRARY_DIR)/libmedvox.so" $(KIT)/medvox
	cp -R ffi-tests/python ffi-tests/abi $(KIT)/ffi-tests
	rm $(KIT)/ffi-tests/python/test_cli_* $(KIT)/ffi-tests/python/test_files_*
	cp $(STANDIN_SOURCE)/run_planted.py $(KIT)/ffi-tests/standin
	$(PIP) --target $(KIT)/vendor --platform any --only-binary :all: $(KIT_PACKAGES)
	cp $(patsubst %.cu,target/%,$(wildcard examples/*.cu)) $(KIT)/examples
	ln -s libmedvox.so $(KIT)/medvox/$(SONAME)
	find $(KIT) -name __pycache__ -prune -exec rm -r {} +
	@size=$$(du -skL $(KIT) | cut -f 1); echo "$(KIT): $$size KiB"; [ $$size -lt $(KIT_LIMIT_KIB) ]
