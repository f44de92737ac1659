// Stands in for one release of NVRTC. It refuses another's programs.
#include <unistd.h>

extern "C" int nvrtcCreateProgram(int** program, const char*, const char*, int, const char**, const char**) {
  return *program = new int(MAJOR), 0;
}

extern "C" int nvrtcCompileProgram(int* program, int, const char**) { return usleep(20'000), *program != MAJOR; }

extern "C" int nvrtcAddNameExpression(int* program, const char*) { return *program != MAJOR; }
