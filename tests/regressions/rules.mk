# The programs with single changes and planted races, and those whose baselines must not vary.
REGRESSIONS := build/tests/regressions
REGRESSIONS_SOURCES := tests/regressions/programs

.PHONY: regression-programs
test-programs: regression-programs
regression-programs: $(REGRESSIONS)/regressions.jar $(REGRESSIONS)/Awaits/Awaits.dll

$(REGRESSIONS)/kernels.ptx: $(REGRESSIONS_SOURCES)/kernels.cu tools/compile_ptx.py | .venv/ready
	@mkdir -p $(@D)
	@$(VENV)/python tools/compile_ptx.py $< $@

$(REGRESSIONS)/lib/fetched: $(REGRESSIONS_SOURCES)/pom.xml | build/maven/packaged
	@echo "==> Fetching JUnit and Kotlin's coroutines"
	@rm -rf $(@D)
	@$(MAVEN) --file $< dependency:copy-dependencies -DoutputDirectory=$(abspath $(@D))
	@touch $@

$(REGRESSIONS)/regressions.jar: $(wildcard $(REGRESSIONS_SOURCES)/java/*.java) $(REGRESSIONS_SOURCES)/kernels.cl \
		$(REGRESSIONS)/kernels.ptx $(REGRESSIONS)/lib/fetched build/maven/packaged
	@echo "==> Building $(@F)"
	@rm -rf $(basename $@)
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -cp '$(TARGETS)/lib/*:$(@D)/lib/*' -d $(basename $@) $(filter %.java,$^)
	@cp $(filter %.cl %.ptx,$^) $(basename $@)
	@$(JAVA_HOME)/bin/jar --create --file $@ -C $(basename $@) .

$(REGRESSIONS)/Awaits/Awaits.dll: $(REGRESSIONS_SOURCES)/Awaits/Awaits.csproj $(REGRESSIONS_SOURCES)/Awaits/Awaits.cs \
		targets/dotnet/OpenCLVectorAdd/OpenCL.cs $(REGRESSIONS_SOURCES)/kernels.cl $(DOTNET_PREREQUISITES)
	$(dotnet-build)

ifdef MANAGEDCUDA
MANAGEDCUDA_REGRESSIONS := $(REGRESSIONS)/ManagedCudaRegressions/ManagedCudaRegressions.dll
regression-programs: $(MANAGEDCUDA_REGRESSIONS)
# Phony, because make cannot tell which managedCuda the last build used.
.PHONY: $(MANAGEDCUDA_REGRESSIONS)
$(MANAGEDCUDA_REGRESSIONS): $(REGRESSIONS_SOURCES)/ManagedCudaRegressions/ManagedCudaRegressions.csproj \
		$(REGRESSIONS)/kernels.ptx $(DOTNET_PREREQUISITES)
	$(call dotnet-build,$(MANAGEDCUDA_OPTION))
endif
