# Programs that mark ranges.
PHASES := build/tests/ranges
PHASES_SOURCES := tests/ranges/programs

test-programs: $(PHASES)/Phases.class $(PHASES)/Phases.dll

$(PHASES)/Phases.class: $(PHASES_SOURCES)/Phases.java $(PTX) build/maven/packaged | build/installed
	@echo "==> Building $(@F)"
	@install -D -m 644 -t $(@D) $(PTX)
	@$(JAVA_HOME)/bin/javac --release 8 -g -Xlint:all -Werror -d $(@D) $< \
		-cp "$(TARGETS)/lib/*:$$($(VENV)/interop-prof path java-api)"

$(PHASES)/Phases.dll: $(PHASES_SOURCES)/Phases/Phases.csproj $(PHASES_SOURCES)/Phases/Phases.cs \
		targets/dotnet/PInvokeVectorAdd/Cuda.cs $(PTX) $(DOTNET_PREREQUISITES)
	$(dotnet-build)

test-slow: $(PHASES)/jmh/pom.xml
$(PHASES)/jmh/pom.xml: $(shell find $(PHASES_SOURCES)/jmh -type f) | build/maven/packaged
	@echo "==> Building a JMH benchmark"
	@rm -rf $(@D)
	@install -d $(@D) && cp -r $(PHASES_SOURCES)/jmh/. $(@D)
	@$(MAVEN) --file $@ compile dependency:copy-dependencies
