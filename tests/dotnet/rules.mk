# The programs that the tests of the .NET host run. They are built ahead, so that the tests need no SDK.
DOTNET_TESTS := build/tests/dotnet
DOTNET_TEST_SOURCES := tests/dotnet/programs

test-programs: $(DOTNET_TESTS)/Probe/Probe.dll
$(DOTNET_TESTS)/Probe/Probe.dll: $(DOTNET_TEST_SOURCES)/Probe/Probe.csproj \
		$(wildcard $(DOTNET_TEST_SOURCES)/Probe/* $(DOTNET_TEST_SOURCES)/Greeter/*) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

test-programs: $(DOTNET_TESTS)/Sites/Sites.dll
$(DOTNET_TESTS)/Sites/Sites.dll: $(DOTNET_TEST_SOURCES)/Sites/Sites.csproj $(wildcard $(DOTNET_TEST_SOURCES)/Sites/*) \
		targets/dotnet/PInvokeVectorAdd/Cuda.cs $(PTX) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

# .NET Framework programs, one for each platform target of Visual Studio.
FRAMEWORK := $(DOTNET_TESTS)/framework
FRAMEWORK_CSC = dotnet $(DOTNET_ROOT)/sdk/*/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -warnaserror \
	-runtimemetadataversion:v4.0.30319
test-programs: $(foreach platform,anycpu anycpu32bitpreferred x64 x86 arm64,$(FRAMEWORK)/$(platform).exe)

$(FRAMEWORK)/%.exe: $(DOTNET_TEST_SOURCES)/framework/Program.cs build/obj/mscorlib.dll
	@mkdir -p $(@D)
	@$(FRAMEWORK_CSC) -platform:$* -reference:build/obj/mscorlib.dll -out:$@ $<

# The sixteen bytes are the standard public key of ECMA-335, which gives mscorlib its identity.
build/obj/mscorlib.dll: $(DOTNET_TEST_SOURCES)/framework/mscorlib.cs | $(OLDEST)/.installed
	@echo "==> Building the .NET Framework test programs"
	@mkdir -p $(@D)
	@printf '\0\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0' > $(@D)/ecma.pub
	@$(FRAMEWORK_CSC) -target:library -publicsign -keyfile:$(abspath $(@D)/ecma.pub) -out:$@ $<
