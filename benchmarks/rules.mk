# The programs of benchmarks/overhead.py. They are built ahead, so that it needs no compiler or SDK.
BENCHMARKS := build/benchmarks
BENCHMARK_SOURCES := benchmarks/programs
BENCHMARK_PTX := $(BENCHMARKS)/kernels.ptx

.PHONY: benchmark benchmark-account benchmark-diff benchmark-host benchmark-lines benchmark-programs
benchmark: all benchmark-programs $(OPENCL_LOADER)
	@$(VENV)/python benchmarks/overhead.py $(BENCHMARK_ARGS)

benchmark-host: all benchmark-programs $(OPENCL_LOADER)
	@$(if $(NEWEST_RUNTIMES),PATH="$(NEWEST)/lib/jvm/bin:$(NEWEST)/lib/dotnet:$$PATH") \
		$(VENV)/python benchmarks/host_code.py $(BENCHMARK_ARGS)

benchmark-account: all benchmark-programs $(OPENCL_LOADER)
	@$(VENV)/python benchmarks/account.py $(BENCHMARK_ARGS)

benchmark-lines: all benchmark-programs
	@$(VENV)/python benchmarks/kernel_lines.py $(BENCHMARK_ARGS)

benchmark-diff: all benchmark-programs $(OPENCL_LOADER)
	@$(VENV)/python benchmarks/regressions.py $(BENCHMARK_ARGS)

test-programs: benchmark-programs
benchmark-programs: build/tests/jni/unpacked $(BENCHMARKS)/libfloor.so $(BENCHMARKS)/launches.jar \
	$(BENCHMARKS)/OpenCLLaunches/OpenCLLaunches.dll $(BENCHMARKS)/HostCode/HostCode.dll $(BENCHMARKS)/Phases/Phases.dll

$(BENCHMARK_PTX): $(BENCHMARK_SOURCES)/kernels.cu tools/compile_ptx.py | .venv/ready
	@mkdir -p $(@D)
	@$(VENV)/python tools/compile_ptx.py $< $@

$(BENCHMARKS)/libfloor.so: $(BENCHMARK_SOURCES)/floor.cpp | build/installed
	@mkdir -p $(@D)
	@$(TEST_CXX) -O2 -shared -fPIC $< -o $@ -ldl

$(BENCHMARKS)/launches.jar: $(wildcard $(BENCHMARK_SOURCES)/java/*.java) $(BENCHMARK_SOURCES)/kernels.cl \
		$(BENCHMARK_PTX) build/maven/packaged | build/installed
	@echo "==> Building $(@F)"
	@rm -rf $(basename $@)
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -d $(basename $@) $(filter %.java,$^) \
		-cp "$(TARGETS)/lib/*:$$($(VENV)/interop-prof path java-api)"
	@cp $(filter %.cl %.ptx,$^) $(basename $@)
	@$(JAVA_HOME)/bin/jar --create --file $@ -C $(basename $@) .

$(BENCHMARKS)/OpenCLLaunches/OpenCLLaunches.dll: $(BENCHMARK_SOURCES)/dotnet/OpenCLLaunches/OpenCLLaunches.csproj \
		$(wildcard $(BENCHMARK_SOURCES)/dotnet/*.cs $(BENCHMARK_SOURCES)/dotnet/OpenCLLaunches/*.cs) \
		targets/dotnet/OpenCLVectorAdd/OpenCL.cs $(BENCHMARK_SOURCES)/kernels.cl $(DOTNET_PREREQUISITES)
	$(dotnet-build)

$(BENCHMARKS)/HostCode/HostCode.dll: $(BENCHMARK_SOURCES)/dotnet/HostCode/HostCode.csproj \
		$(BENCHMARK_SOURCES)/dotnet/HostCode/HostCode.cs $(BENCHMARKS)/OpenCLLaunches/OpenCLLaunches.dll
	$(dotnet-build)

$(BENCHMARKS)/Phases/Phases.dll: $(BENCHMARK_SOURCES)/dotnet/Phases/Phases.csproj \
		$(BENCHMARK_SOURCES)/dotnet/Phases/Phases.cs $(BENCHMARKS)/OpenCLLaunches/OpenCLLaunches.dll
	$(dotnet-build)

benchmark-programs: $(BENCHMARKS)/Steps/Steps.dll
$(BENCHMARKS)/Steps/Steps.dll: $(BENCHMARK_SOURCES)/dotnet/Steps/Steps.csproj \
		$(BENCHMARK_SOURCES)/dotnet/Steps/Steps.cs $(BENCHMARKS)/OpenCLLaunches/OpenCLLaunches.dll
	$(dotnet-build)

benchmark-programs: $(BENCHMARKS)/RangeCost/RangeCost.dll
$(BENCHMARKS)/RangeCost/RangeCost.dll: $(BENCHMARK_SOURCES)/dotnet/RangeCost/RangeCost.csproj \
		$(BENCHMARK_SOURCES)/dotnet/RangeCost/RangeCost.cs $(DOTNET_PREREQUISITES)
	$(dotnet-build)

HOT_LINES := $(addprefix $(BENCHMARKS)/hot,.ptx .lines.ptx .lines.sm_80.cubin)
benchmark-programs: $(HOT_LINES) $(BENCHMARKS)/fixed/hot.lines.ptx
$(HOT_LINES): $(BENCHMARK_SOURCES)/hot_lines.cu tools/compile_ptx.py | .venv/ready
	@mkdir -p $(@D)
	@$(VENV)/python tools/compile_ptx.py $< $@

# The edit of the worked example in docs/reference/inside-kernels.md.
$(BENCHMARKS)/fixed/hot.lines.ptx: $(BENCHMARK_SOURCES)/hot_lines.cu tools/compile_ptx.py | .venv/ready
	@mkdir -p $(@D)
	@sed 's/\[row\]\[turn % 32\]/[row][(turn + row) % 32]/' $< > $(@D)/hot_lines.cu
	@$(VENV)/python tools/compile_ptx.py $(@D)/hot_lines.cu $@

ifdef MANAGEDCUDA
MANAGEDCUDA_HOT_LINES := $(BENCHMARKS)/HotLines/HotLines.dll
benchmark-programs: $(MANAGEDCUDA_HOT_LINES)
.PHONY: $(MANAGEDCUDA_HOT_LINES)
$(MANAGEDCUDA_HOT_LINES): $(BENCHMARK_SOURCES)/dotnet/HotLines/HotLines.csproj $(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION))

MANAGEDCUDA_LAUNCHES := $(BENCHMARKS)/ManagedCudaLaunches/ManagedCudaLaunches.dll
benchmark-programs: $(MANAGEDCUDA_LAUNCHES)
# Phony, because make cannot tell which managedCuda the last build used.
.PHONY: $(MANAGEDCUDA_LAUNCHES)
$(MANAGEDCUDA_LAUNCHES): $(BENCHMARK_SOURCES)/dotnet/ManagedCudaLaunches/ManagedCudaLaunches.csproj \
		$(BENCHMARK_PTX) $(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION) -property:BenchmarkPtx=$(abspath $(BENCHMARK_PTX)))
endif

.PHONY: benchmark-growth
benchmark-growth: all
	@$(VENV)/python benchmarks/growth.py $(BENCHMARK_ARGS)
