# Programs that spend their time in known ways.
SCENES := build/tests/account
SCENES_SOURCES := tests/account/programs

test-programs: $(addprefix $(SCENES)/,Scenes.class Scenes.dll libnaps.so libnvrtc.so.12 libnvrtc.so.13 liblinks12.so liblinks13.so)

$(SCENES)/Scenes.class: $(SCENES_SOURCES)/Scenes.java build/maven/packaged
	@echo "==> Building $(@F)"
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -cp '$(TARGETS)/lib/*' -d $(@D) $<

$(SCENES)/Scenes.dll: $(SCENES_SOURCES)/Scenes/Scenes.csproj $(SCENES_SOURCES)/Scenes/Scenes.cs \
		targets/dotnet/PInvokeVectorAdd/Cuda.cs $(DOTNET_PREREQUISITES)
	$(dotnet-build)

$(SCENES)/libnaps.so: $(SCENES_SOURCES)/naps.cpp
	@mkdir -p $(@D)
	@$(CXX) -O2 -shared -fPIC $< -o $@

# Two stand-ins for NVRTC, with versioned symbols as it has, and a library that links each.
$(SCENES)/libnvrtc.so.%: $(SCENES_SOURCES)/nvrtc.cpp
	@mkdir -p $(@D)
	@$(CXX) -shared -fPIC -DMAJOR=$* $< -o $@ -Wl,-soname,$(@F),--default-symver
$(SCENES)/liblinks%.so: $(SCENES_SOURCES)/links_nvrtc.cpp $(SCENES)/libnvrtc.so.%
	@$(CXX) -shared -fPIC $^ -o $@ -ldl -Wl,-rpath,'$$ORIGIN'
