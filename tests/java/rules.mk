# Built ahead, so that the tests need only a JRE.
JAVA_TESTS := build/tests/java

.PHONY: java-test-programs
test-programs: java-test-programs
java-test-programs: $(JAVA_TESTS)/probe.jar $(JAVA_TESTS)/greeter.jar $(JAVA_TESTS)/libdependent.so

$(JAVA_TESTS)/probe.jar: MAIN_CLASS := probe.Probe
$(JAVA_TESTS)/probe.jar: $(shell find tests/java/programs/probe -name '*.java')
$(JAVA_TESTS)/greeter.jar: MAIN_CLASS := greeter.Greeter
$(JAVA_TESTS)/greeter.jar: $(shell find tests/java/programs/module -name '*.java')

$(JAVA_TESTS)/%.jar: | $(OLDEST)/.installed
	@rm -rf $(basename $@)
	@$(JAVA_HOME)/bin/javac -g -Xlint:all -Werror -d $(basename $@) $^
	@$(JAVA_HOME)/bin/jar --create --file $@ --main-class $(MAIN_CLASS) -C $(basename $@) .

# An empty library that needs one of the JDK's, and has no RPATH to find it by.
$(JAVA_TESTS)/libdependent.so: | $(OLDEST)/.installed
	@mkdir -p $(@D)
	@$(CXX) -shared -x c++ /dev/null -o $@ -Wl,--no-as-needed -L$(JAVA_HOME)/lib -lmanagement
