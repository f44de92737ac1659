JAVA_SAMPLES := $(TARGETS)/JCudaVectorAdd.jar $(TARGETS)/JCudaTexture.jar $(TARGETS)/JOCLVectorAdd.jar \
	$(TARGETS)/JCudaBlur.jar

# conda's JDK brings its own certificates, which lack any that the administrator added for a proxy or mirror.
JAVA_TRUST_STORE := $(firstword $(wildcard /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts))
MAVEN := MAVEN_OPTS="$(addprefix -Djavax.net.ssl.trustStore=,$(JAVA_TRUST_STORE)) $$MAVEN_OPTS" \
	$(OLDEST)/bin/mvn --batch-mode --quiet -Dmaven.repo.local=$(CURDIR)/.toolchains/maven-repository

.PHONY: java-targets
targets: java-targets
java-targets: $(JAVA_SAMPLES)

build/maven/packaged: targets/java/pom.xml $(wildcard targets/java/src/main/java/*.java) $(PTX) \
		targets/kernels/kernels.cl | $(OLDEST)/.installed
	@echo "==> Building the Java samples"
	@$(MAVEN) --file $< package
	@touch $@

$(JAVA_SAMPLES): $(TARGETS)/%.jar: build/maven/packaged
	@cp build/maven/samples-$*.jar $@
