"""uploads.py ARRAYS: uploads that many large arrays in turn to one buffer."""

import ctypes
import sys

SIZE = 64 << 20
driver, buffer = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
driver.cuInit(0)
driver.cuCtxCreate_v2(ctypes.byref(ctypes.c_void_p()), 0, 0)
driver.cuMemAlloc_v2(ctypes.byref(buffer), ctypes.c_size_t(SIZE))
arrays = [bytes([number]) * SIZE for number in range(int(sys.argv[1]))]
for turn in range(10):
    assert driver.cuMemcpyHtoD_v2(buffer, arrays[turn % len(arrays)], ctypes.c_size_t(SIZE)) == 0
