# The programs that break each rule of advice, and their fixed twins.
HABITS := build/tests/advice
HABITS_SOURCES := tests/advice/programs

test-programs: $(HABITS)/Habits.class $(HABITS)/Habits.dll

$(HABITS)/Habits.class: $(HABITS_SOURCES)/Habits.java build/maven/packaged
	@echo "==> Building $(@F)"
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -cp '$(TARGETS)/lib/*' -d $(@D) $<

$(HABITS)/Habits.dll: $(HABITS_SOURCES)/Habits/Habits.csproj $(wildcard $(HABITS_SOURCES)/Habits/*.cs) \
		targets/dotnet/PInvokeVectorAdd/Cuda.cs targets/dotnet/OpenCLVectorAdd/OpenCL.cs \
		targets/kernels/kernels.cl $(PTX) $(DOTNET_PREREQUISITES)
	$(dotnet-build)
