# The scenarios in each binding, and the programs with planted faults.
CONFORMANCE := build/tests/conformance
CONFORMANCE_SOURCES := tests/conformance/programs
CONFORMANCE_KERNELS := $(CONFORMANCE_SOURCES)/kernels.cl

test-programs: $(CONFORMANCE)/conformance.jar
$(CONFORMANCE)/conformance.jar: $(wildcard $(CONFORMANCE_SOURCES)/java/*.java) $(CONFORMANCE_KERNELS) $(PTX) \
		build/maven/packaged
	@echo "==> Building $(@F)"
	@rm -rf $(basename $@)
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -cp '$(TARGETS)/lib/*' -d $(basename $@) $(filter %.java,$^)
	@cp $(filter %.cl %.ptx,$^) $(basename $@)
	@$(JAVA_HOME)/bin/jar --create --file $@ -C $(basename $@) .

test-programs: $(CONFORMANCE)/OpenCLScenarios/OpenCLScenarios.dll
$(CONFORMANCE)/OpenCLScenarios/OpenCLScenarios.dll: $(CONFORMANCE_SOURCES)/OpenCLScenarios/OpenCLScenarios.csproj \
		$(wildcard $(CONFORMANCE_SOURCES)/OpenCLScenarios/*.cs) $(CONFORMANCE_SOURCES)/Vectors.cs \
		targets/dotnet/OpenCLVectorAdd/OpenCL.cs $(CONFORMANCE_KERNELS) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

ifdef MANAGEDCUDA
MANAGEDCUDA_SCENARIOS := $(CONFORMANCE)/ManagedCudaScenarios/ManagedCudaScenarios.dll
test-programs: $(MANAGEDCUDA_SCENARIOS)
# Phony, because make cannot tell which managedCuda the last build used.
.PHONY: $(MANAGEDCUDA_SCENARIOS)
$(MANAGEDCUDA_SCENARIOS): $(CONFORMANCE_SOURCES)/ManagedCudaScenarios/ManagedCudaScenarios.csproj $(PTX) \
		$(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION))
endif
