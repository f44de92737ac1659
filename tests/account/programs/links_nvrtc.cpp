// As a binding's JNI library does.
#include <dlfcn.h>

extern "C" int nvrtcCreateProgram(int**, const char*, const char*, int, const char**, const char**);
extern "C" int nvrtcCompileProgram(int*, int, const char**);

// The release that compiled it.
extern "C" int compile(const char* source) {
  int* program;
  return nvrtcCreateProgram(&program, source, "", 0, nullptr, nullptr) || nvrtcCompileProgram(program, 0, nullptr) ? 0 : *program;
}

extern "C" int sees_nvrtc() { return dlsym(RTLD_DEFAULT, "nvrtcCreateProgram") != nullptr; }
