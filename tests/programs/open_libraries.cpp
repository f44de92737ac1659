// Tries to open each library named, as a binding does, and prints whether it could. Its RUNPATH is its folder.
#include <dlfcn.h>

#include <cstdio>

int main(int count, char** names) {
  if (!dlsym(RTLD_DEFAULT, "no_such_function") && !dlerror()) return 1;
  for (int i = 1; i < count; ++i) puts(dlopen(names[i], RTLD_NOW) || !dlerror() ? "yes" : "no");
}
