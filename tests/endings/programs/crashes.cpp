// Native code that crashes, for P/Invoke and for JNI.
#include <cassert>
#include <cstdlib>

extern "C" {

void segfault() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
}
void give_up() { abort(); }
// The C library calls its own `abort` directly, so a preloaded one would not see this.
void fail_assertion() { assert(false); }

void Java_Endings_segfault() { segfault(); }
void Java_Endings_abort() { give_up(); }
void Java_Endings_failAssertion() { fail_assertion(); }
}
