# The test double of the CUDA driver, runtime and CUPTI.
DOUBLE := build/tests/double/libcuda.so.1
NVIDIA_INCLUDE = $(wildcard .venv/lib/python*/site-packages/nvidia/cu13/include)
TEST_CXX = $(CXX) -std=c++17 -O1 -Wall -Wextra -Werror -pthread -isystem $(NVIDIA_INCLUDE)

test-programs: $(DOUBLE)
$(DOUBLE): $(wildcard tests/double/*.cpp tests/double/*.h) | build/installed
	@echo "==> Building the CUDA test double"
	@mkdir -p $(@D)
	@$(TEST_CXX) -shared -fPIC -Wl,-soname,$(@F) $(filter %.cpp,$^) -o $@ -ldl
	@ln -sf $(@F) $(@D)/libcudart.so.13
