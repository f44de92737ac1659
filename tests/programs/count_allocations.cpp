// Preloaded, it prints how many times the collector called malloc or calloc.
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstring>

extern "C" void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);

static std::atomic<long> count;

static void note(void* caller) {
  Dl_info object;
  count += dladdr(caller, &object) && strstr(object.dli_fname, "libinterop_prof_collector");
}

extern "C" void* malloc(size_t size) { return note(__builtin_return_address(0)), __libc_malloc(size); }
extern "C" void* calloc(size_t n, size_t size) { return note(__builtin_return_address(0)), __libc_calloc(n, size); }

__attribute__((destructor)) static void print() { printf("%ld\n", count.load()); }
