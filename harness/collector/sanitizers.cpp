#include "guest.h"

// AddressSanitizer ends a program at once if any library was preloaded ahead of it, for fear of a second
// malloc. We bring none. It reads its default options from this function.
EXPORTED const char* __asan_default_options() { return "verify_asan_link_order=0"; }
