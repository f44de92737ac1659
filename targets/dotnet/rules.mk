# Builds the project that is a rule's first prerequisite into the folder of its target, and leaves no server
# running. MSBuild keeps the date of an output that it finds current, hence the touch.
define dotnet-build
@echo "==> Building $(@F)"
@dotnet build $< --output $(@D) --configuration Release --disable-build-servers \
	--verbosity quiet -consoleLoggerParameters:NoSummary -property:Ptx=$(abspath $(PTX)) $(1)
@touch $@
endef
DOTNET_PREREQUISITES := Directory.Build.props | $(OLDEST)/.installed

targets: $(TARGETS)/PInvokeVectorAdd/PInvokeVectorAdd.dll
$(TARGETS)/PInvokeVectorAdd/PInvokeVectorAdd.dll: targets/dotnet/PInvokeVectorAdd/PInvokeVectorAdd.csproj \
		$(wildcard targets/dotnet/PInvokeVectorAdd/*.cs) $(PTX) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

targets: $(TARGETS)/OpenCLVectorAdd/OpenCLVectorAdd.dll
$(TARGETS)/OpenCLVectorAdd/OpenCLVectorAdd.dll: targets/dotnet/OpenCLVectorAdd/OpenCLVectorAdd.csproj \
		$(wildcard targets/dotnet/OpenCLVectorAdd/*.cs) targets/kernels/kernels.cl $(DOTNET_PREREQUISITES)
	$(dotnet-build)

# These need managedCuda: MANAGEDCUDA=nuget, or MANAGEDCUDA=/path/to/ManagedCuda.dll.
ifdef MANAGEDCUDA
MANAGEDCUDA_SAMPLES := $(TARGETS)/vectorAdd/vectorAdd.dll $(TARGETS)/HeatPlate/HeatPlate.dll
MANAGEDCUDA_OPTION := $(if $(filter nuget,$(MANAGEDCUDA)),,-property:ManagedCudaDll=$(abspath $(MANAGEDCUDA)))
targets: $(MANAGEDCUDA_SAMPLES)
# Phony, because make cannot tell which managedCuda the last build used.
.PHONY: $(MANAGEDCUDA_SAMPLES)
$(TARGETS)/vectorAdd/vectorAdd.dll: targets/dotnet/vectorAdd/vectorAdd.csproj $(PTX) $(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION))
$(TARGETS)/HeatPlate/HeatPlate.dll: targets/dotnet/HeatPlate/HeatPlate.csproj $(PTX) $(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION))
endif
