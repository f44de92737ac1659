# The programs that end in every way. They are built ahead, so that the tests need no compiler or SDK.
ENDINGS := build/tests/endings
ENDINGS_SOURCES := tests/endings/programs

test-programs: $(ENDINGS)/Endings.jar $(ENDINGS)/Endings.dll $(ENDINGS)/libcrashes.so

# ignore.symbol.file silences the warning about Unsafe, which no annotation can.
$(ENDINGS)/Endings.jar: $(wildcard $(ENDINGS_SOURCES)/java/*) $(ENDINGS_SOURCES)/spin.cl $(PTX) build/maven/packaged
	@echo "==> Building $(@F)"
	@rm -rf $(@D)/classes
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -XDignore.symbol.file -cp '$(TARGETS)/lib/*' \
		-d $(@D)/classes $(filter %.java,$^)
	@cp $(filter %.cl %.ptx,$^) $(@D)/classes
	@$(JAVA_HOME)/bin/jar --create --file $@ --manifest $(filter %.MF,$^) -C $(@D)/classes .

$(ENDINGS)/Endings.dll: $(ENDINGS_SOURCES)/Endings/Endings.csproj $(wildcard $(ENDINGS_SOURCES)/Endings/*.cs) \
		targets/dotnet/PInvokeVectorAdd/Cuda.cs targets/dotnet/OpenCLVectorAdd/OpenCL.cs \
		$(ENDINGS_SOURCES)/spin.cl $(PTX) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

$(ENDINGS)/libcrashes.so: $(ENDINGS_SOURCES)/crashes.cpp | build/installed
	@mkdir -p $(@D)
	@$(TEST_CXX) -shared -fPIC $< -o $@

test-programs: $(ENDINGS)/abort_handler
$(ENDINGS)/abort_handler: $(ENDINGS_SOURCES)/abort_handler.cpp $(DOUBLE)
	@mkdir -p $(@D)
	@$(TEST_CXX) $^ -o $@
