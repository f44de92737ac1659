# Everything is installed under this folder, without root: .venv, .toolchains and build.
PYTHON ?= python3
VENV := .venv/bin
TARGETS := build/targets
# One more than the cores, because tests spend part of their time waiting.
WORKERS ?= $(shell echo $$(($$(nproc) + 1)))

# The oldest supported Java and .NET build everything; the newest only run tests.
OLDEST := $(CURDIR)/.toolchains/oldest
NEWEST := $(CURDIR)/.toolchains/newest
POCL := $(CURDIR)/.toolchains/pocl
MANYLINUX := $(CURDIR)/.toolchains/manylinux
export JAVA_HOME := $(OLDEST)/lib/jvm
export DOTNET_ROOT := $(OLDEST)/lib/dotnet
export PATH := $(CURDIR)/$(VENV):$(JAVA_HOME)/bin:$(DOTNET_ROOT):$(PATH)
export DOTNET_CLI_TELEMETRY_OPTOUT := 1
export DOTNET_NOLOGO := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.DELETE_ON_ERROR:
.PHONY: all install toolchains targets test-programs test test-slow test-java21 wheel test-wheel lint clean

all: install targets

test: lint all test-programs toolchains
	$(VENV)/pytest -n $(WORKERS) -m 'not slow' $(PYTEST_ARGS)

test-slow: build/dev-tools all test-programs toolchains
	$(VENV)/pytest -n $(WORKERS) -m 'slow and not java21 and not wheel' $(PYTEST_ARGS)

test-java21: build/dev-tools all test-programs
	$(VENV)/pytest -n $(WORKERS) -m java21 --no-skips $(PYTEST_ARGS)

test-wheel: wheel all test-programs toolchains
	$(VENV)/pytest -m wheel --no-skips $(PYTEST_ARGS)

lint: build/dev-tools
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy
	PYTHONPATH=harness:bindings $(VENV)/lint-imports --cache-dir build/import-linter

clean:
	rm -rf build

install: build/installed

.venv/ready: tools/requirements.txt
	@echo "==> Making a Python environment in .venv"
	@$(PYTHON) -m venv .venv
	@$(VENV)/pip install --quiet -r $<
	@touch $@

NATIVE_SOURCES := $(shell find CMakeLists.txt harness bindings -type f \
	\( -name '*.cpp' -o -name '*.h' -o -name '*.cs' -o -name '*.java' -o -name '*.toml' -o -name '*.map' -o -name '*.txt' \))

# The SDK compiles the .NET agent.
build/installed: .venv/ready pyproject.toml $(NATIVE_SOURCES) | $(OLDEST)/.installed
	@echo "==> Building and installing interop-prof"
	@$(VENV)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' \
		| $(VENV)/pip install --quiet -r /dev/stdin
	@$(VENV)/pip install --quiet --no-build-isolation --editable . \
		-Cbuild-dir=build/native -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
	@touch $@

# Apart from the project, because `make demo` does not need them.
build/dev-tools: pyproject.toml | build/installed
	@echo "==> Installing the test and lint tools"
	@$(VENV)/python -c 'import tomllib; print(*sum(tomllib.load(open("$<", "rb"))["project"]["optional-dependencies"].values(), []), sep="\n")' \
		| $(VENV)/pip install --quiet -r /dev/stdin
	@touch $@

# Conda's compiler writes its own folder into RPATH, unless it is given GCC's built-in specs.
# auditwheel gives the wheel its tag, and fails if a library needs a newer glibc than the tag promises.
wheel: build/dev-tools | $(MANYLINUX)/.installed
	@echo "==> Building the wheel"
	@rm -rf build/wheel build/manylinux/untagged
	@CXX=$(MANYLINUX)/bin/x86_64-conda-linux-gnu-g++ CXXFLAGS= LDFLAGS=-specs=builtin.specs \
		$(VENV)/pip wheel --quiet --no-build-isolation --no-deps --wheel-dir build/manylinux/untagged . \
		-Cbuild-dir=build/manylinux/native -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
	@$(VENV)/auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --wheel-dir build/wheel build/manylinux/untagged/*.whl

$(OLDEST)/.installed: PACKAGES := openjdk=17 maven dotnet-sdk=8
$(NEWEST)/.installed: PACKAGES := openjdk=25 dotnet-sdk=10
$(POCL)/.installed: PACKAGES := pocl-cpu ocl-icd
$(MANYLINUX)/.installed: PACKAGES := gxx_linux-64=12 sysroot_linux-64=2.28
$(CURDIR)/.toolchains/%/.installed: | .venv/ready
	@echo "==> Installing $(PACKAGES) from conda-forge"
	@$(VENV)/python tools/install_toolchain.py $(@D) $(PACKAGES)
	@touch $@

# A folder for LD_LIBRARY_PATH that adds PoCL's OpenCL loader, and none of the other libraries beside it.
OPENCL_LOADER := $(POCL)/loader/libOpenCL.so.1
$(OPENCL_LOADER): | $(POCL)/.installed
	@mkdir -p $(@D)
	@ln -sf ../lib/$(@F) $@

PTX := $(TARGETS)/kernels.ptx
$(PTX): targets/kernels/kernels.cu tools/compile_ptx.py | .venv/ready
	@mkdir -p $(@D)
	@$(VENV)/python tools/compile_ptx.py $< $@

toolchains: $(OLDEST)/.installed $(NEWEST)/.installed $(OPENCL_LOADER)

include $(sort $(wildcard targets/*/rules.mk)) $(sort $(wildcard tests/*/rules.mk)) tools/demo.mk benchmarks/rules.mk
