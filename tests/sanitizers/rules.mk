# A second installation, whose collector and agents are built with AddressSanitizer and UBSan.
# Leaks are not checked. The marker `unsanitized` says why a test cannot take part. The slow cases are left out, and
# those with ZGC could not run, because AddressSanitizer takes the addresses that its heap needs.
SANITIZED := $(CURDIR)/build/sanitized

# The tests that are about native code. The others would add time, and hardly a line of it.
SANITIZED_TESTS := $(addprefix tests/,test_cuda.py test_cupti_releases.py test_descendants.py test_opencl.py \
	test_opencl_loaders.py unseen/test_unseen_work.py \
	test_verdict.py account/test_host_samples.py account/test_modules.py api/test_blocks.py windows/test_standby.py baselines/test_check.py conformance endings \
	counters/test_choosing_launches.py counters/test_counters_on_the_double.py \
	dotnet/test_dotnet_call_sites.py dotnet/test_dotnet_pauses.py \
	java/test_java_agent.py java/test_java_call_sites.py java/test_java_recognition.py)

.PHONY: test-sanitizers
test-sanitizers: $(SANITIZED)/installed all test-programs toolchains
	PATH="$(SANITIZED)/bin:$$PATH" $(SANITIZED)/bin/python -m pytest -n $(WORKERS) -m 'not slow' \
		--asan-runtime=$$($(CXX) -print-file-name=libasan.so) $(PYTEST_ARGS) $(SANITIZED_TESTS)

# It takes every other package from .venv. The build type None keeps the symbols, and the flags of SANITIZE.
$(SANITIZED)/installed: pyproject.toml $(NATIVE_SOURCES) | build/dev-tools
	@echo "==> Building interop-prof with sanitizers"
	@$(VENV)/python -m venv --without-pip $(@D)
	@cd .venv && for site in lib/python*/site-packages; do echo "$$PWD/$$site" > $(@D)/$$site/others.pth; done
	@$(@D)/bin/python -m pip install --quiet --no-build-isolation --no-deps --ignore-installed --editable . \
		-Cbuild-dir=$(@D)/native -Ccmake.build-type=None -Ccmake.define.SANITIZE=ON
	@touch $@
