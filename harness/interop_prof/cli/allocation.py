"""Sets up malloc for reading and saving runs. The Python API leaves its caller's process as it is."""

import ctypes
import resource

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def tune_malloc() -> None:
    """By default glibc gives back the arrays of each slice, and then faults in new pages for the next."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_THRESHOLD, 4_000_000)
    mallopt(M_TRIM_THRESHOLD, 33_000_000)
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        mallopt(M_ARENA_MAX, 1)  # Each arena reserves address space, and glibc aborts if it cannot.
